"""The models and their parameters in words, read from their classes so that no weights load."""

import dataclasses
import inspect
import json
import re
from pathlib import Path
from textwrap import indent

from saccadia.models import DEFAULT_MODEL, MODELS
from saccadia.models.registry import model_class

_COMMENTED_FIELD = re.compile(r"^    (\w+): .*  # (.*)$", re.MULTILINE)


def list_models() -> str:
    """A line for each model."""
    lines = []
    for name in MODELS:
        summary = inspect.cleandoc(model_class(name).__doc__).partition("\n")[0]
        lines.append(f"{name:<10}{summary}{' The default.' if name == DEFAULT_MODEL else ''}")
    return "\n".join(lines)


def describe(name: str) -> str:
    """A model's parameters or, where `load_model` would take `name` for a file, its contents."""
    is_file = name not in MODELS and (Path(name).is_file() or Path(name).suffix)
    return _describe_file(name) if is_file else _list_parameters(name)


def _describe_file(path: str) -> str:
    """What kind of model a fitted file holds, what it was fitted to, and its set-up."""
    from saccadia.models.fitted import Setup, read_weights

    weights = read_weights(path)
    plan, record = weights.architecture, weights.record
    numbers = sum(tensor.size for tensor in weights.tensors.values())
    lines = [
        f"A {plan.kind} model of {numbers:,} numbers, written by Saccadia {record['version']}.",
        f"It predicts places{' and durations' if plan.has_durations else ', and no durations'}.",
        f"Fitted to: {', '.join(sorted(weights.datasets))}",
    ]
    if plan.backbone:
        lines.append(f"Backbone: {plan.backbone}")
    for name, bits in record.get("validation_bits", {}).items():
        lines.append(f"Validation on {name}: {bits:.3f} bits per fixation over the centre bias")
    if study := record.get("calibration"):
        lines.append(f"Calibrated on {study['images']} images of {study['dataset']}.")
    if weights.viewer:
        lines.append(f"One viewer's traits: {', '.join(f'{x:.3f}' for x in weights.viewer)}")
    if weights.setup == Setup():
        return "\n".join([*lines, "Recording set-up: neutral"])
    return "\n".join([*lines, "Recording set-up:", indent(weights.setup.describe(), "  ")])


def _list_parameters(name: str) -> str:
    """What a model does, then each parameter with its default and its comment in the source."""
    kind = model_class(name)
    source = "".join(inspect.getsource(base) for base in kind.__mro__ if base is not object)
    comments = dict(_COMMENTED_FIELD.findall(source))
    defaults = {field.name: field.default for field in dataclasses.fields(kind) if field.init}
    lines = [
        (f"  {key}={json.dumps(default)}".ljust(30) + comments.get(key, "")).rstrip()
        for key, default in defaults.items()
    ]
    heading = "Defaults, to change with --set NAME=VALUE:" if lines else "It has no parameters."
    return "\n".join([inspect.cleandoc(kind.__doc__), "", heading, *lines])
