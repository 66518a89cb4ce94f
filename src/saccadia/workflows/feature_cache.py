"""A folder of arrays, for what a fit computes once."""

from pathlib import Path

import numpy as np

from saccadia.arrays import Array
from saccadia.files import atomic


class ArrayFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __contains__(self, name: str) -> bool:
        return (self._folder / f"{name}.npy").exists()

    def __getitem__(self, name: str) -> Array:
        array: Array = np.load(self._folder / f"{name}.npy")
        return array

    def __setitem__(self, name: str, array: Array) -> None:
        with atomic(self._folder / f"{name}.npy") as partial:
            np.save(partial, array)
