"""Train the BiGRU, and write it as a model folder.

network = Network.new(vocabulary_of(texts))  # or load(folder)
history = fit(network, train, dev, Schedule(epochs=5), checkpoint=path)
calibrate(network, dev)
export(network, folder)
"""

from newsvane_training.bigru.examples import Example, one_hot, vocabulary_of
from newsvane_training.bigru.fitting import Epoch, Schedule, calibrate, fit
from newsvane_training.bigru.network import Network, Shape
from newsvane_training.bigru.storing import export, load

__all__ = [
    "Epoch",
    "Example",
    "Network",
    "Schedule",
    "Shape",
    "calibrate",
    "export",
    "fit",
    "load",
    "one_hot",
    "vocabulary_of",
]
