"""A classic network as a model folder, whose graph turns one text's `words` into probabilities."""

import json
from pathlib import Path

import numpy as np
from torch import nn

from newsvane.model.classic import NETWORK, VOCABULARY
from newsvane.model.folder import write_folder
from newsvane_training.bigru.scan import Graph, floats, ints
from newsvane_training.classic.networks import BigruClassic, Classic, CnnLstm


def _last_state(op: Graph, layer: nn.GRU | nn.LSTM, steps: str, direction: str = "forward") -> str:
    is_gru = isinstance(layer, nn.GRU)
    order = [1, 0, 2] if is_gru else [0, 3, 1, 2]  # torch's gates, in ONNX's order
    parts = {
        name: np.concatenate(np.stack(np.split(values.numpy(), len(order)))[order])[None]
        for name, values in layer.state_dict().items()
    }
    biases = np.concatenate([parts["bias_ih_l0"], parts["bias_hh_l0"]], 1)
    weights = map(op.constant, (parts["weight_ih_l0"], parts["weight_hh_l0"], biases))
    options = {"hidden_size": layer.hidden_size, "direction": direction}
    options |= {"linear_before_reset": 1} if is_gru else {}
    states = op("GRU" if is_gru else "LSTM", steps, *weights, **options)
    return op("Flatten", op("Gather", states, op.constant([-1 if direction == "forward" else 0])))


def _bigru(op: Graph, network: BigruClassic, vectors: str) -> str:
    ends = _last_state(op, network.forwards, vectors), _last_state(op, network.backwards, vectors, "reverse")
    hidden = op("Relu", op.linear(network.dense, op("Concat", *ends, axis=1)))
    positive = op("Sigmoid", op.linear(network.out, hidden))
    return op("Concat", op("Sub", op.constant(np.float32(1)), positive), positive, axis=1)


def _cnn_lstm(op: Graph, network: CnnLstm, vectors: str) -> str:
    weights = (op.constant(values.numpy()) for values in network.convolution.state_dict().values())
    found = op("Relu", op("Conv", op("Transpose", vectors, perm=[1, 2, 0]), *weights, pads=[1, 1]))
    pooled = op("MaxPool", found, kernel_shape=[2], strides=[2], pads=[0, 1])
    last = _last_state(op, network.lstm, op("Transpose", pooled, perm=[2, 0, 1]))
    return op("Softmax", op.linear(network.out, last))


def export(network: Classic, folder: Path) -> str:
    """Write a model folder, and return the model's name."""
    op = Graph("classic")
    vectors = op("Gather", op.constant(network.embedding.weight.detach().numpy()), "words")
    if isinstance(network, BigruClassic):
        answer = _bigru(op, network, vectors)
    else:
        assert isinstance(network, CnnLstm)
        answer = _cnn_lstm(op, network, vectors)
    inputs, outputs = [ints("words", "steps", "one")], [floats(answer, "one", len(network.labels))]
    model = op.serialised("classic", inputs, outputs)
    files = {NETWORK: model, VOCABULARY: json.dumps(network.vocabulary).encode()}
    settings = {"tokeniser": network.tokeniser, "longest": network.longest, "labels": network.labels}
    return write_folder(folder, "classic", files, settings)
