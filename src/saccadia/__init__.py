"""Predict where people look in an image, in what order and for how long."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from saccadia import forks as _forks  # noqa: F401 (it must see a fork happen)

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
    "check_model": "models.checking",
    "crop_box": "analysis.cropping",
    "evaluate": "workflows.evaluate",
    "foveate": "vision.foveation",
    "load_model": "models",
    "read_image": "images",
    "site_entropy_rate": "vision.entropy_rate",
    "video_heatmaps": "analysis.video.heatmaps",
}
_PACKAGES = ("analysis", "data", "display", "metrics", "models", "vision", "workflows")


if TYPE_CHECKING:
    from saccadia import analysis as analysis
    from saccadia import data as data
    from saccadia import display as display
    from saccadia import metrics as metrics
    from saccadia import models as models
    from saccadia import vision as vision
    from saccadia import workflows as workflows
    from saccadia.analysis.cropping import crop_box as crop_box
    from saccadia.analysis.video.heatmaps import video_heatmaps as video_heatmaps
    from saccadia.errors import InputError as InputError
    from saccadia.errors import InputWarning as InputWarning
    from saccadia.geometry import Screen as Screen
    from saccadia.geometry import camera_ppd as camera_ppd
    from saccadia.images import LinearImage as LinearImage
    from saccadia.images import read_image as read_image
    from saccadia.models import Model as Model
    from saccadia.models import Viewing as Viewing
    from saccadia.models import load_model as load_model
    from saccadia.models.checking import check_model as check_model
    from saccadia.scanpath import Scanpath as Scanpath
    from saccadia.vision.entropy_rate import site_entropy_rate as site_entropy_rate
    from saccadia.vision.foveation import foveate as foveate
    from saccadia.workflows.evaluate import evaluate as evaluate
else:
    __all__ = [*_MODULE_OF, *_PACKAGES]

    def __getattr__(name: str) -> Any:
        if name in _PACKAGES:
            return import_module(f"{__name__}.{name}")
        if name in _MODULE_OF:
            return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
