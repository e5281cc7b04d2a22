"""The network as an ONNX graph, with each GRU written as a `Scan` over word ids.

A word's share of each gate is looked up in tables that are inputs of the graph, so that they can be
the runtime's cache of words. In batches this is over twice as fast as onnxruntime's `GRU`.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from newsvane.model.predictions import Floats
from newsvane.model.words import GATES
from newsvane_training.bigru.network import SUM_LONGEST, SUM_RISE, SUM_START, Network


class Graph:
    """Calling it adds an operator, and gives the name of its output."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, values: Any) -> str:
        name = f"{self.prefix}_constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def __call__(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{self.prefix}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def linear(self, layer: nn.Linear, values: str) -> str:
        weight, bias = layer.weight.detach().numpy(), layer.bias.detach().numpy()
        return self("Gemm", values, self.constant(weight.T), self.constant(bias))

    def serialised(
        self, name: str, inputs: list[onnx.ValueInfoProto], outputs: list[onnx.ValueInfoProto]
    ) -> bytes:
        """The operators so far, as a checked model."""
        graph = helper.make_graph(self.nodes, name, inputs, outputs, self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        onnx.checker.check_model(model)
        content: bytes = model.SerializeToString()
        return content


def floats(name: str, *shape: str | int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def ints(name: str, *shape: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.INT64, shape)


def _by_gate(values: Tensor) -> Floats:
    """Reset, update and new. The update gate is negated, to be the share of the state replaced."""
    gates: Floats = np.stack(np.split(values.detach().numpy(), 3))
    gates[1] *= -1
    return gates


def input_gates(network: Network) -> tuple[Floats, Floats]:
    """Weights [gate, input, width] and biases [gate, 1, width] that turn a vector into GATES."""
    weights, biases = [], []
    for gru in (network.forwards, network.backwards):
        parts = gru.state_dict()
        weights.append(_by_gate(parts["weight_ih_l0"]).transpose(0, 2, 1))
        biases.append(_by_gate(parts["bias_ih_l0"]))
        biases[-1][:2] += _by_gate(parts["bias_hh_l0"])[:2]
    return np.concatenate(weights), np.concatenate(biases)[:, None]


def _cell(way: str, gru: nn.GRU) -> onnx.GraphProto:
    op, parts = Graph(way), gru.state_dict()
    state, peak, word = f"{way}_state", f"{way}_peak", f"{way}_word"
    to_reset, to_update, to_new = (op.constant(w.T) for w in _by_gate(parts["weight_hh_l0"]))
    reset = op("Sigmoid", op("Gemm", state, to_reset, op("Gather", f"{way}_reset", word)))
    update = op("Sigmoid", op("Gemm", state, to_update, op("Gather", f"{way}_update", word)))
    recalled = op("Gemm", state, to_new, op.constant(_by_gate(parts["bias_hh_l0"])[2]))
    new = op("Tanh", op("Add", op("Mul", reset, recalled), op("Gather", f"{way}_new", word)))
    after = op("Add", op("Mul", op("Sub", new, state), update), state)
    shape = ("rows", gru.hidden_size)
    inputs = [floats(state, *shape), floats(peak, *shape), ints(word, "rows")]
    # Padding repeats a state or gives zeros, so a maximum that starts at 0 does not see it.
    outputs = [floats(name, *shape) for name in (after, op("Max", peak, after), op("Identity", after))]
    return helper.make_graph(op.nodes, way, inputs, outputs, op.constants)


def _summed(op: Graph, states: str) -> str:
    """Running sums add in one order whatever the batch, which a `ReduceSum` does not promise."""
    start, rise, longest, one = (op.constant(np.float32(x)) for x in (SUM_START, SUM_RISE, SUM_LONGEST, 1))
    first_axis = op.constant([0])
    present = op("Cast", op("Sign", op("Unsqueeze", "words", op.constant([2]))), to=TensorProto.FLOAT)
    places = op("CumSum", present, first_axis)
    count = op("Max", op("ReduceMax", places, axes=[0]), one)
    ramp = op("Add", start, op("Mul", rise, op("Div", places, count)))
    weights = op("Mul", op("Mul", ramp, present), op("Div", op("Sqrt", op("Min", count, longest)), count))
    sums = op("CumSum", op("Mul", states, weights), first_axis)
    return op("Squeeze", op("Gather", sums, op.constant([-1])), first_axis)


def to_onnx(network: Network) -> bytes:
    """Inputs: `words` [step, row], `read_at` (step * rows + row, for each row) and the GATES."""
    op, width = Graph("main"), network.shape.width
    shape = op("Concat", op("Shape", "read_at"), op.constant([width]), axis=0)
    zeros = op("ConstantOfShape", shape)
    read = []
    for back, (way, gru) in enumerate((("forward", network.forwards), ("backward", network.backwards))):
        last, highest, states = f"{way}_last", f"{way}_highest", f"{way}_states"
        scan = helper.make_node(
            "Scan",
            [zeros, zeros, "words"],
            [last, highest, states],
            body=_cell(way, gru),
            num_scan_inputs=1,
            scan_input_directions=[back],
            scan_output_directions=[back],
        )
        op.nodes.append(scan)
        if network.shape.summed:
            third = _summed(op, states)
        else:
            third = op("Gather", op("Reshape", states, op.constant([-1, width])), "read_at")
        read += [highest, last, third]
    logits = op.linear(network.heads, op("Relu", op.linear(network.dense, op("Concat", *read, axis=1))))
    inputs = [ints("words", "steps", "rows"), ints("read_at", "rows")]
    inputs += [floats(gate, "cached", width) for gate in GATES]
    outputs = [floats(logits, "rows", network.heads.out_features)]
    return op.serialised("bigru", inputs, outputs)
