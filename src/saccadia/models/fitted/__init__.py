"""`lite` and `deep`: the papers' loop with its rule fitted to people."""

from saccadia.models.fitted.model import Deep, Fitted, Lite
from saccadia.models.fitted.weights import Architecture, Weights, read_weights, write_weights

__all__ = ["Architecture", "Deep", "Fitted", "Lite", "Weights", "read_weights", "write_weights"]
