"""How well each shipped model's share of attention per region agreed with people's."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from saccadia.models import Model

FIGURES = Path(__file__).with_suffix(".json")  # written by benchmarks/region_agreement.py


def measured_accuracy(model: Model) -> list[dict[str, Any]]:
    """The figures for each kind of image, or none if this is not a model as shipped."""
    if not _is_as_shipped(model):
        return []
    studies = json.loads(FIGURES.read_bytes())
    return [
        study | study["models"][model.name] for study in studies if model.name in study["models"]
    ]


def _is_as_shipped(model: Model) -> bool:
    if not (type(model).__module__.startswith("saccadia.") and is_dataclass(model)):
        return False
    settings = [field for field in fields(model) if field.init and field.name != "device"]
    return all(getattr(model, field.name) == field.default for field in settings)
