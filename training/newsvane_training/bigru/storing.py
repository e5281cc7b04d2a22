"""A network to a model folder, and back again to train it further."""

import io
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from newsvane.errors import NewsvaneError
from newsvane.model.bigru import NETWORK, WEIGHTS
from newsvane.model.folder import BUNDLED, read_folder, write_folder
from newsvane_training.bigru.network import Network, Shape
from newsvane_training.bigru.scan import input_gates, to_onnx


def _quantised(table: Tensor) -> tuple[NDArray[np.int8], float]:
    unit = max(float(table.abs().max()), 1e-6) / 127
    return (table / unit).round().to(torch.int8).numpy(), unit


def export(network: Network, folder: Path) -> str:
    """Write a model folder, with its vectors in 8 bits, and return the model's name."""
    words, word_unit = _quantised(network.word_vectors())
    grams, gram_unit = _quantised(network.grams.values)
    gate_weights, gate_biases = input_gates(network)
    arrays: dict[str, Any] = {
        "vocabulary": network.vocabulary,
        "words": words,
        "grams": grams,
        "units": np.array([word_unit, gram_unit]),
        "gate_weights": gate_weights,
        "gate_biases": gate_biases,
        **{name: values.detach().numpy() for name, values in _dense(network).items()},
    }
    weights = io.BytesIO()
    np.savez(weights, **arrays)
    files = {NETWORK: to_onnx(network), WEIGHTS: weights.getvalue()}
    settings = {"companies": network.knows_companies, "shape": asdict(network.shape)}
    return write_folder(folder, "bigru", files, settings)


def _dense(network: Network) -> dict[str, Tensor]:
    """All that is not a word's vector. The projection is part of the vectors once stored."""
    return {name: p for name, p in network.named_parameters() if not name.startswith("project")}


@torch.no_grad()
def load(folder: Path = BUNDLED / "headlines") -> Network:
    content = read_folder(folder)
    if content.architecture != "bigru":
        raise NewsvaneError(f"The model in {folder} is {content.architecture}, not a bigru.")
    arrays = np.load(io.BytesIO(content.files[WEIGHTS]))
    network = Network(arrays["vocabulary"], Shape(**content.settings["shape"]))
    network.knows_companies = content.settings["companies"]
    for name, unit in zip(("words", "grams"), arrays["units"], strict=True):
        getattr(network, name).values.copy_(torch.from_numpy(arrays[name]) * float(unit))
    for name, values in _dense(network).items():
        values.copy_(torch.from_numpy(arrays[name]))
    return network.eval()
