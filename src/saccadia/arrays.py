"""Names for the array and coordinate types used throughout."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Rng: TypeAlias = np.random.Generator
Point: TypeAlias = tuple[float, float]  # (x, y)
Size: TypeAlias = tuple[int, int]  # (width, height)
