"""Models of gaze, all on one contract."""

from saccadia.lazy import offer_submodules
from saccadia.models.contract import Model, NoDensityError, Viewing
from saccadia.models.pysaliency import to_pysaliency
from saccadia.models.registry import DEFAULT_MODEL, MODELS, load_model

__all__ = [
    "DEFAULT_MODEL",
    "MODELS",
    "Model",
    "NoDensityError",
    "Viewing",
    "load_model",
    "to_pysaliency",
]

offer_submodules(__name__)
