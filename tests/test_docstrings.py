"""The examples in docstrings. Only modules that have some are imported, as others need extras."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import saccadia

PACKAGE = Path(saccadia.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples_hold(name):
    failed, attempted = doctest.testmod(import_module(name))
    assert attempted
    assert not failed
