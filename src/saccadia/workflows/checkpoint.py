"""What a fit has reached, kept in one file so that it survives an interruption."""

import json
from dataclasses import dataclass
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import load_file, save

from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.files import write_bytes

_BEST = "best:"


@dataclass(frozen=True)
class Checkpoint:
    state: dict[str, Array]  # the trainer's
    best: dict[str, Array]  # the weights that scored best so far
    scores: list[list[float]]  # at the start and after each epoch, for each validation set


def write_checkpoint(checkpoint: Checkpoint, path: Path, settings: object) -> None:
    best = {_BEST + name: array for name, array in checkpoint.best.items()}
    metadata = {"settings": json.dumps(settings), "scores": json.dumps(checkpoint.scores)}
    write_bytes(path, save(checkpoint.state | best, metadata))


def read_checkpoint(path: Path, settings: object, *, overwrite: bool) -> Checkpoint | None:
    """The checkpoint of a fit with these settings, if there is one."""
    if not path.exists():
        return None
    with safe_open(path, "numpy") as stored:
        metadata = stored.metadata()
    if metadata["settings"] != json.dumps(settings):
        if overwrite:
            return None
        raise InputError(
            f"{path.parent} holds an unfinished fit with other data or settings; "
            "repeat that fit to finish it, or pass `overwrite=True`"
        )
    state = load_file(path)
    best = {n.removeprefix(_BEST): state.pop(n) for n in list(state) if n.startswith(_BEST)}
    return Checkpoint(state, best, json.loads(metadata["scores"]))
