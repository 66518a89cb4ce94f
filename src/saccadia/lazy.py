"""Modules that load when they are first reached as attributes, as in `sc.analysis.pages`."""

import sys
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def submodule(package: str, name: str) -> ModuleType:
    """The public module `name` of `package`, or the error that a missing attribute gives."""
    if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
        return import_module(f"{package}.{name}")
    raise AttributeError(f"module {package!r} has no attribute {name!r}")


def offer_submodules(package: str) -> None:
    """Make the modules of `package` its attributes. Type checkers still see only real names."""
    vars(sys.modules[package])["__getattr__"] = partial(submodule, package)
