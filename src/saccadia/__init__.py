"""Predict where people look in an image, in what order and for how long."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from saccadia import forks as _forks  # noqa: F401 (it must see a fork happen)
from saccadia.lazy import submodule as _submodule
from saccadia.notebooks import render as _render

__version__ = "0.2.0"

_render.source = "saccadia.display.notebook:render"

# Public names load on first use, so that importing the package costs nothing.
_NAMES_IN = {
    "analysis.comparison": ["Comparison", "compare", "failures", "findings"],
    "analysis.compression": ["compress", "qp_offsets"],
    "analysis.cropping": ["crop_box"],
    "analysis.pages": ["simulate_page"],
    "analysis.raj2005.optimum": ["exhaustive_optimum"],
    "analysis.raj2005.statistics": ["measure_contrast"],
    "analysis.regions": ["Region", "read_regions"],
    "analysis.trials": ["measure_regions"],
    "analysis.video.heatmaps": ["video_heatmaps"],
    "clips.encoding": ["Encoding"],
    "data": [
        "Dataset",
        "Display",
        "load_dataset",
        "read_exports",
        "read_fixations",
        "write_fixations",
    ],
    "display.animation": ["animate_scanpath"],
    "display.figures": ["plot_heatmap", "plot_scanpaths"],
    "display.pictures": ["draw_heatmap", "draw_scanpath", "save_picture"],
    "display.regions": ["plot_time_course"],
    "display.scores": ["plot_scores"],
    "display.style": ["save_figure"],
    "errors": ["InputError", "InputWarning"],
    "geometry": ["Screen", "camera_ppd"],
    "images": ["LinearImage", "read_image"],
    "models": ["Model", "Viewing", "load_model"],
    "models.checking": ["check_model"],
    "models.fitted": ["Architecture"],
    "scanpath": ["Scanpath"],
    "vision.entropy_rate": ["site_entropy_rate"],
    "vision.foveation": ["foveate"],
    "workflows.batch": ["run_batch"],
    "workflows.calibrate": ["calibrate"],
    "workflows.clips.evaluate": ["evaluate_clips"],
    "workflows.clips.overlay": ["simulate_clip"],
    "workflows.clips.report": ["report_clips"],
    "workflows.compress": ["compress_clip"],
    "workflows.crop": ["crop_file"],
    "workflows.evaluate": ["evaluate"],
    "workflows.export": ["export_onnx"],
    "workflows.fit": ["fit", "fit_viewer"],
    "workflows.learn_filters": ["learn_filters"],
    "workflows.quality_map": ["write_quality_map"],
    "workflows.regions": ["write_measures"],
    "workflows.report": ["write_report"],
    "workflows.serve": ["serving"],
    "workflows.simulate": ["Simulation", "simulate_files"],
}
_MODULE_OF = {name: module for module, names in _NAMES_IN.items() for name in names}
_PACKAGES = ("analysis", "data", "display", "metrics", "models", "vision", "workflows")
# What these modules need of an extra. Without it their names stay out of `help` and `import *`.
_NEEDS = {
    "workflows.clips.evaluate": "av",
    "workflows.clips.overlay": "av",
    "workflows.clips.report": "av",
    "workflows.fit": "torch",
}


if TYPE_CHECKING:
    from saccadia import analysis as analysis
    from saccadia import data as data
    from saccadia import display as display
    from saccadia import metrics as metrics
    from saccadia import models as models
    from saccadia import vision as vision
    from saccadia import workflows as workflows
    from saccadia.analysis.comparison import Comparison as Comparison
    from saccadia.analysis.comparison import compare as compare
    from saccadia.analysis.comparison import failures as failures
    from saccadia.analysis.comparison import findings as findings
    from saccadia.analysis.compression import compress as compress
    from saccadia.analysis.compression import qp_offsets as qp_offsets
    from saccadia.analysis.cropping import crop_box as crop_box
    from saccadia.analysis.pages import simulate_page as simulate_page
    from saccadia.analysis.raj2005.optimum import exhaustive_optimum as exhaustive_optimum
    from saccadia.analysis.raj2005.statistics import measure_contrast as measure_contrast
    from saccadia.analysis.regions import Region as Region
    from saccadia.analysis.regions import read_regions as read_regions
    from saccadia.analysis.trials import measure_regions as measure_regions
    from saccadia.analysis.video.heatmaps import video_heatmaps as video_heatmaps
    from saccadia.clips.encoding import Encoding as Encoding
    from saccadia.data import Dataset as Dataset
    from saccadia.data import Display as Display
    from saccadia.data import load_dataset as load_dataset
    from saccadia.data import read_exports as read_exports
    from saccadia.data import read_fixations as read_fixations
    from saccadia.data import write_fixations as write_fixations
    from saccadia.display.animation import animate_scanpath as animate_scanpath
    from saccadia.display.figures import plot_heatmap as plot_heatmap
    from saccadia.display.figures import plot_scanpaths as plot_scanpaths
    from saccadia.display.pictures import draw_heatmap as draw_heatmap
    from saccadia.display.pictures import draw_scanpath as draw_scanpath
    from saccadia.display.pictures import save_picture as save_picture
    from saccadia.display.regions import plot_time_course as plot_time_course
    from saccadia.display.scores import plot_scores as plot_scores
    from saccadia.display.style import save_figure as save_figure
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
    from saccadia.models.fitted import Architecture as Architecture
    from saccadia.scanpath import Scanpath as Scanpath
    from saccadia.vision.entropy_rate import site_entropy_rate as site_entropy_rate
    from saccadia.vision.foveation import foveate as foveate
    from saccadia.workflows.batch import run_batch as run_batch
    from saccadia.workflows.calibrate import calibrate as calibrate
    from saccadia.workflows.clips.evaluate import evaluate_clips as evaluate_clips
    from saccadia.workflows.clips.overlay import simulate_clip as simulate_clip
    from saccadia.workflows.clips.report import report_clips as report_clips
    from saccadia.workflows.compress import compress_clip as compress_clip
    from saccadia.workflows.crop import crop_file as crop_file
    from saccadia.workflows.evaluate import evaluate as evaluate
    from saccadia.workflows.export import export_onnx as export_onnx
    from saccadia.workflows.fit import fit as fit
    from saccadia.workflows.fit import fit_viewer as fit_viewer
    from saccadia.workflows.learn_filters import learn_filters as learn_filters
    from saccadia.workflows.quality_map import write_quality_map as write_quality_map
    from saccadia.workflows.regions import write_measures as write_measures
    from saccadia.workflows.report import write_report as write_report
    from saccadia.workflows.serve import serving as serving
    from saccadia.workflows.simulate import Simulation as Simulation
    from saccadia.workflows.simulate import simulate_files as simulate_files
else:

    def __getattr__(name: str) -> Any:
        if name == "__all__":
            return __dir__()
        if name in _MODULE_OF:
            return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        return _submodule(__name__, name)

    def __dir__() -> list[str]:
        missing = {module for module, library in _NEEDS.items() if not find_spec(library)}
        return [*(name for name, module in _MODULE_OF.items() if module not in missing), *_PACKAGES]
