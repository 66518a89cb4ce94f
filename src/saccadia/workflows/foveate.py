"""A foveated view from given gaze points, as a file."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saccadia.files import FilePath, claim, record_of
from saccadia.vision.foveation import CUTOFF_CPD, HALF_RESOLUTION_DEG, foveate
from saccadia.workflows.quality_map import write_quality_map
from saccadia.workflows.stills import read_for, record_still, write_still

__all__ = ["foveate_file", "write_quality_map"]


def foveate_file(
    image: FilePath,
    at: ArrayLike,
    out: FilePath,
    ppd: float | None = None,
    *,
    half_resolution_deg: float = HALF_RESOLUTION_DEG,
    cutoff_cpd: float = CUTOFF_CPD,
    overwrite: bool = False,
) -> None:
    """Write `foveate`'s view of a file, with its alpha and depth if the format holds them."""
    with claim(out, record_of(out), overwrite=overwrite, inputs=[image]):
        pixels = read_for(image, out)
        eye: dict[str, Any] = {"half_resolution_deg": half_resolution_deg, "cutoff_cpd": cutoff_cpd}
        write_still(foveate(pixels, at, ppd, **eye), out)
        record_still(image, out, pixels, ppd, at=np.reshape(at, (-1, 2)).tolist(), **eye)
