import logging
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import saccadia as sc
from saccadia.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the project does not ship."""
    folder = os.environ.get("SACCADIA_DATA")
    if not folder:
        pytest.skip("set SACCADIA_DATA to the folder of data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def photo():
    """A 640×427 photo that scikit-learn ships, read-only so that any change to it fails."""
    from sklearn.datasets import load_sample_image

    pixels = np.array(load_sample_image("china.jpg"))
    pixels.flags.writeable = False
    return pixels


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Runs the command in this process: `run("simulate", path, "--out", folder)`."""

    def run_command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    yield run_command
    log = logging.getLogger(sc.__name__)
    log.handlers, log.propagate = [], True
    log.setLevel(logging.NOTSET)
