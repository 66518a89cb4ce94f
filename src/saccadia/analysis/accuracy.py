"""How well each shipped model agreed with people, and the error that its verdicts allow for."""

import json
import math
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from saccadia.models import Model

FIGURES = Path(__file__).with_suffix(".json")  # written by benchmarks/region_agreement.py
STAND_IN = "lite"  # whose error is assumed for a model that has not been measured


def measured_accuracy(model: Model) -> list[dict[str, Any]]:
    """The figures for each kind of image, or none if this is not a model as shipped."""
    return _figures(model.name) if _is_as_shipped(model) else []


def model_error(model: Model, measure: str, *, on_screen: bool) -> float:
    """The gap in a measure past which people agree with the model; infinite if none was found.

    That is the gap on web pages if `on_screen`, and otherwise the widest of any kind of image.
    """
    studies = (_is_ours(model) and _figures(model.name)) or _figures(STAND_IN)
    relevant = [study for study in studies if study["kind"] == "web pages" or not on_screen]
    return max(float(study.get("gaps", {}).get(measure) or math.inf) for study in relevant)


def _figures(name: str) -> list[dict[str, Any]]:
    studies = json.loads(FIGURES.read_bytes())
    return [study | study["models"][name] for study in studies if name in study["models"]]


def _is_ours(model: Model) -> bool:
    return type(model).__module__.startswith("saccadia.")


def _is_as_shipped(model: Model) -> bool:
    if not (_is_ours(model) and is_dataclass(model)):
        return False
    settings = [field for field in fields(model) if field.init and field.name != "device"]
    return all(getattr(model, field.name) == field.default for field in settings)
