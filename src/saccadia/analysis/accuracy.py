"""How well each shipped model's share of attention per region agreed with people's."""

import json
from pathlib import Path
from typing import Any

from saccadia.models import MODELS, Model, load_model

FIGURES = Path(__file__).with_suffix(".json")  # written by benchmarks/region_agreement.py


def measured_accuracy(model: Model) -> list[dict[str, Any]]:
    """The figures for each kind of image, or none if this is not a model as shipped."""
    if model.name not in MODELS:
        return []
    shipped = load_model(model.name)
    if type(model) is not type(shipped) or model.parameters != shipped.parameters:
        return []
    studies = json.loads(FIGURES.read_bytes())
    return [
        study | study["models"][model.name] for study in studies if model.name in study["models"]
    ]
