"""Models by name."""

from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from saccadia.errors import InputError, check_choice
from saccadia.files import FilePath
from saccadia.models.contract import Model

DEFAULT_MODEL = "lite"
MODELS = {
    "lite": "fitted.Lite",
    "deep": "fitted.Deep",
    "classic": "fitted.Classic",
    "wang2011": "wang2011.Wang2011",
    "raj2005": "raj2005.Raj2005",
    "itti1998": "itti1998.Itti1998",
    "ser2010": "ser2010.Ser2010",
    "center": "center.Center",
    "uniform": "chance.Uniform",
    "tile": "chance.Tile",
}


def model_class(name: str) -> Any:
    """The dataclass of one of `MODELS`. Its module loads only now, and no weights do."""
    module, _, class_name = MODELS[check_choice("model", name, MODELS)].rpartition(".")
    return getattr(import_module(f"saccadia.models.{module}"), class_name)


def load_model(name: FilePath = DEFAULT_MODEL, /, **parameters: Any) -> Model:
    """A model by name, or a fitted model from its file.

    Args:
        name: A name that `saccadia models` lists, or the path of a fitted model.
        parameters: Any of the model's own parameters to change. `saccadia models NAME` lists them
            with their defaults and units.
    """
    if name not in MODELS:
        if not Path(name).is_file():
            raise InputError(
                f"unknown model {str(name)!r}; choose from {', '.join(MODELS)}, "
                "or give the path of a fitted model"
            )
        from saccadia.models.fitted import read_weights

        parameters["weights"] = str(name)
        name = read_weights(name).architecture.kind
    kind = model_class(str(name))
    for parameter in parameters:
        check_choice(f"{name} parameter", parameter, [f.name for f in fields(kind) if f.init])
    model: Model = kind(**parameters)
    return model
