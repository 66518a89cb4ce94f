"""A check that a model keeps the contract, through its public methods alone."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.images import ImageLike, as_pixels, ppd_of
from saccadia.models.contract import NoDensityError, Viewing
from saccadia.models.foreign import ForeignViewing, as_model

_TOLERANCE = 1e-3


def check_model(model: object, image: ImageLike | None = None, ppd: float | None = None) -> None:
    """Raise an `InputError` that names the first rule of the contract that a model breaks.

    Args:
        model: Your model.
        image: The image to try it on; by default a small made-up one that is wider than it is tall.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
    """
    adapted = as_model(model)
    if image is None:
        blocks = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
        image = blocks.repeat(40, axis=0).repeat(40, axis=1)
    pixels = as_pixels(image)
    viewing = ForeignViewing(
        model if hasattr(model, "view") else adapted, pixels, ppd_of(pixels, ppd)
    )
    if fault := next(chain(_viewing_faults(viewing), _model_faults(viewing)), None):
        raise InputError(f"the model breaks the contract: {fault}")


def _viewing_faults(viewing: Viewing) -> Iterator[str]:
    viewing.fixate(*viewing.centre)
    first = viewing.priority_grid().copy()
    if not (first < np.inf).all():
        yield "priority() must not contain NaN or positive infinity"
    try:
        if not _sums_to_one(viewing.probability_grid()):
            yield "exp(log_density()) must sum to 1"
    except NoDensityError:
        pass
    (x, y), again = (viewing.choose(np.random.default_rng(0)) for _ in range(2))
    if not _alike(first, viewing.priority_grid()):
        yield "priority() must change only with fixate() and reset()"
    if (x, y) != again:
        yield "choose(rng) must take all its randomness from rng"
    if not (0 <= x < viewing.size[0] and 0 <= y < viewing.size[1]):
        yield "choose(rng) must return (x, y) on the image"
    viewing.fixate(viewing.size[0] / 5, viewing.size[1] / 3)
    viewing.reset()
    viewing.fixate(*viewing.centre)
    if not _alike(first, viewing.priority_grid()):
        yield "reset() must forget every fixation"


def _model_faults(viewing: Viewing) -> Iterator[str]:
    paths, again = (viewing.simulate(viewers=2, fixations=4, seed=1) for _ in range(2))
    if [len(path) for path in paths] != [4, 4]:
        yield "simulate() must return one path per viewer, with the start among its fixations"
    if not all(path.on_image(viewing.size).all() for path in paths):
        yield "simulate() must stay on the image"
    if paths != again:
        yield "simulate() must give the same paths for the same seed"
    viewing.fixate(*viewing.centre)
    before, heat = viewing.priority_grid().copy(), viewing.heatmap_grid().copy()
    if not _alike(before, viewing.priority_grid()):
        yield "heatmap() must leave a viewing's fixations as they were"
    if not _sums_to_one(heat):
        yield "heatmap() must sum to 1, with no negative value"
    if not _alike(heat, viewing.heatmap_grid()):
        yield "heatmap() must be the same on every call"


def _sums_to_one(grid: Array) -> bool:
    return bool(grid.min() >= 0 and abs(grid.sum(dtype=np.float64) - 1) < _TOLERANCE)


def _alike(a: Array, b: Array) -> bool:
    return a.shape == b.shape and np.allclose(a, b, rtol=_TOLERANCE, atol=0)
