"""Predict where people look in an image, in what order and for how long."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Public names load on first use, so that importing the package costs nothing.
_MODULE_OF = {
    "InputError": "errors",
    "InputWarning": "errors",
    "LinearImage": "images",
    "Model": "models",
    "Scanpath": "scanpath",
    "Screen": "geometry",
    "Viewing": "models",
    "camera_ppd": "geometry",
    "foveate": "vision.foveation",
    "load_model": "models",
    "read_image": "images",
    "site_entropy_rate": "vision.entropy_rate",
}
_PACKAGES = ("analysis", "data", "display", "metrics", "models", "vision", "workflows")

__all__ = [*_MODULE_OF, *_PACKAGES]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _MODULE_OF:
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
