"""What can be scored: our models, other people's objects, and their maps or scanpaths."""

import inspect
import runpy
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from saccadia.analysis.scoring.image import REFERENCES
from saccadia.analysis.scoring.own import Score
from saccadia.data import Dataset, as_table, csv_text
from saccadia.data.layouts import TABLE_SUFFIXES
from saccadia.data.table import is_frame
from saccadia.errors import InputError, check_choice
from saccadia.models import MODELS, Model, load_model
from saccadia.models.foreign import as_model
from saccadia.models.identity import describe_model
from saccadia.progress import describe
from saccadia.workflows.scoring.precomputed import FixationTable, MapFolder

Predictor: TypeAlias = Model | MapFolder | FixationTable


def load_predictor(source: object, /, **parameters: Any) -> Predictor:
    """A model from its name, its fitted file, or `file.py:Name` or `module:Name`; a folder of
    maps; a fixation table or its file; or an object on the contract, as it is."""
    if isinstance(source, MapFolder | FixationTable):
        return source
    if is_frame(source) or isinstance(source, Dataset):
        return FixationTable(source)
    if not isinstance(source, str | Path):
        return as_model(source)
    path = Path(source)
    if source in MODELS:
        return load_model(source, **parameters)
    if path.is_dir():
        for name in parameters:
            check_choice("parameter of a folder of maps", name, ())
        return MapFolder(path)
    if path.suffix.lower() in TABLE_SUFFIXES:
        for name, value in parameters.items():
            check_choice("parameter of a fixation table", name, ("includes_start",))
            check_choice(name, str(value).lower(), ("true", "false"))
        start = parameters.get("includes_start")
        return FixationTable(path, None if start is None else str(start).lower() == "true")
    if path.is_file():
        if path.suffix == ".py":
            raise InputError(f"name the model in that file, as in {path}:MyModel")
        return load_model(path, **parameters)
    place, colon, name = str(source).rpartition(":")
    if colon and name.isidentifier():
        return as_model(_import(place, name, parameters))
    raise InputError(
        f"unknown model {str(source)!r}; choose from {', '.join(MODELS)}, or give a fitted model, "
        "a folder of maps, a fixation table or file.py:Name"
    )


def label_predictors(models: object) -> dict[str, Predictor]:
    """One source, a list of them or a mapping from labels to them, loaded and labelled."""
    if isinstance(models, Mapping):
        pairs = [(str(label), source) for label, source in models.items()]
    else:
        sources = models if isinstance(models, list | tuple) else [models]
        pairs = [(_label(source), source) for source in sources]
    taken = [*REFERENCES]
    for label, _ in pairs:
        if label in taken:
            raise InputError(f"two rows would be called {label!r}; give each model its own label")
        taken.append(label)
    return {label: load_predictor(source) for label, source in pairs}


def describe_predictor(predictor: Predictor) -> dict[str, Any]:
    """A predictor as a run's settings."""
    if isinstance(predictor, Model):
        return describe_model(predictor)
    if isinstance(predictor, MapFolder):
        return {"path": str(Path(predictor.path).absolute())}
    place = (
        predictor.file
        or f"sha256:{sha256(csv_text(as_table(predictor.path)).encode()).hexdigest()}"
    )
    return {**vars(predictor), "path": str(place)}


def _label(source: object) -> str:
    if isinstance(source, str | Path):
        return str(source)
    if is_frame(source):
        return FixationTable(source).name
    if isinstance(source, Dataset | FixationTable):
        return source.name
    name = getattr(source, "path", None) or getattr(source, "name", Model.name)
    return type(source).__name__ if name == Model.name else str(name)


def load_score(source: str) -> tuple[str, Score]:
    """The name and the function that `file.py:name` or `module:name` gives."""
    place, _, name = source.rpartition(":")
    with _loading(source):
        found = _names_in(place).get(name) if place else None
    if not callable(found):
        raise InputError(f"a score is a function, given as file.py:name; {source} is none")
    return name, found


def _import(place: str, name: str, parameters: dict[str, Any]) -> object:
    """An object of a file or a module; a class or a function there is called with `parameters`."""
    with _loading(f"{place}:{name}"):
        found = _names_in(place).get(name)
        if isinstance(found, type) or inspect.isroutine(found):
            return found(**parameters)
    if found is None or parameters:
        raise InputError(f"{place} has no class or function called {name}")
    return found


def _names_in(place: str) -> dict[str, Any]:
    is_file = place.endswith(".py")
    folder = str(Path(place).absolute().parent if is_file else Path.cwd())
    sys.path += [folder] * (folder not in sys.path)  # as Python does for a script or a module
    return runpy.run_path(place) if is_file else vars(import_module(place))


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise InputError(f"cannot load {source}: {describe(error)}") from error
