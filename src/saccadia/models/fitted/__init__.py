"""`lite`, `deep` and `classic`: the papers' loop with its rule fitted to people."""

from saccadia.models.fitted.model import Classic, Deep, Fitted, Lite
from saccadia.models.fitted.setup import Setup
from saccadia.models.fitted.weights import Architecture, Weights, read_weights, write_weights

__all__ = [
    "Architecture",
    "Classic",
    "Deep",
    "Fitted",
    "Lite",
    "Setup",
    "Weights",
    "read_weights",
    "write_weights",
]
