"""Run a model folder: the tone of a text, and what it means for each company in it."""

from newsvane.model.model import Model
from newsvane.model.predictions import GRAVITIES, LABELS, LANGUAGES, RISKS, Predictions, Span

__all__ = ["GRAVITIES", "LABELS", "LANGUAGES", "RISKS", "Model", "Predictions", "Span"]
