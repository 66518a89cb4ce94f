"""The models and their parameters in words, read from their classes so that no weights load."""

import dataclasses
import inspect
import json
import re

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


def list_parameters(name: str) -> str:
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
