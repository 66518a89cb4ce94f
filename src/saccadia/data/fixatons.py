"""The sets of the FixaTons collection, which do not all count y from the top."""

import logging
from pathlib import Path

import numpy as np
import polars as pl

from saccadia.data.stimuli import Stimuli, displayed_size
from saccadia.data.table import OPTIONAL, SCHEMA, image_slices
from saccadia.data.trackers.doubts import warn_of_units
from saccadia.errors import InputError
from saccadia.images import read_image

_KNOWN_TO_RISE = "siena12"
_MAPS_COMPARED = 12
_log = logging.getLogger(__name__)


def read_fixatons(folder: Path, stimuli: Path, maps: Path | None) -> pl.DataFrame:
    """A folder per image and a file per viewer, with rows of x, y, start and end in seconds.

    The set's own fixation or saliency `maps` show whether y rises from the bottom edge.
    """
    rows: list[tuple[object, ...]] = []
    for path in sorted(folder.glob("*/[!.]*")):
        try:
            lines = [line.split() for line in path.read_text("utf-8-sig").splitlines()]
            lines = [line for line in lines if line]
            x, y, start_s, end_s = np.array(lines, float).reshape(len(lines), 4).T
        except ValueError as error:
            raise InputError(
                f"{path} must have rows of four numbers: x, y, start and end in seconds"
            ) from error
        values = np.array([x, y, 1e3 * (end_s - start_s), 1e3 * start_s]).T.round(9).tolist()
        names = path.parent.name, path.name
        rows += [(*names, n, *each) for n, each in enumerate(values)] or [(*names, *[None] * 5)]
    schema = SCHEMA | {"onset_ms": OPTIONAL["onset_ms"]}
    table = pl.DataFrame(rows, schema, orient="row").fill_nan(None)
    warn_of_units(table, folder)
    if not (
        _rises(table, Stimuli(stimuli), Stimuli(maps))
        if maps
        else folder.parent.name.lower() == _KNOWN_TO_RISE
    ):
        return table
    _log.info("%s counts y from the bottom edge; it is turned the right way up.", folder)
    images = Stimuli(stimuli)
    matches = images.match(list(image_slices(table)))
    heights = {name: displayed_size(images.files[image])[1] for name, image in matches.items()}
    height = pl.col("image").replace_strict(heights, default=None, return_dtype=pl.Float64)
    is_placeholder = (pl.col("x") == 0) & (pl.col("y") == 0)
    return table.with_columns(y=pl.when(is_placeholder).then(0).otherwise(height - pl.col("y")))


def _rises(table: pl.DataFrame, images: Stimuli, maps: Stimuli) -> bool:
    """Whether the fixations meet clearly more of the maps' marks once they are turned over."""
    from scipy.ndimage import maximum_filter

    slices = image_slices(table)
    as_given = turned = 0.0
    shown, mapped = images.match(list(slices)), maps.match(list(slices))
    for name in [name for name in shown if name in mapped][:_MAPS_COMPARED]:
        marks = maximum_filter(np.atleast_3d(read_image(maps.files[mapped[name]]))[..., 0], 5)
        scale = np.divide(marks.shape[::-1], displayed_size(images.files[shown[name]]))
        x, y = (table[slices[name]].select("x", "y").drop_nulls().to_numpy() * scale).astype(int).T
        on_map = (x >= 0) & (x < marks.shape[1]) & (y >= 0) & (y < marks.shape[0])
        as_given += marks[y[on_map], x[on_map]].sum()
        turned += marks[::-1][y[on_map], x[on_map]].sum()
    return bool(turned > 1.1 * as_given)
