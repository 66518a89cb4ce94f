"""What every reader of a tracker's export returns."""

from dataclasses import dataclass

import polars as pl

from saccadia.arrays import Point

# A reader gives whichever of these columns its file has.
ROLES = pl.Schema(
    {
        "image": pl.String(),
        "subject": pl.String(),
        "recording": pl.String(),
        "trial": pl.String(),
        "eye": pl.String(),  # starts with L or R
        "order": pl.Float64(),  # a number or a time that rises; null in a row that is no fixation
        "x": pl.Float64(),
        "y": pl.Float64(),
        "duration_ms": pl.Float64(),
    }
)


@dataclass(frozen=True)
class Export:
    """A file's rows under the names of `ROLES`, and how to understand them."""

    format: str
    rows: pl.DataFrame
    screen_px: Point | None = None
    fractions: bool = False  # positions are fractions of the screen, or of the media
    on_media: bool = False  # positions are on the image already, wherever it was shown
    bottom_up: bool = False  # y starts at the bottom edge
    samples: bool = False  # a fixation may fill many rows, the last of which is complete
    restarts: bool = False  # `order` starts again in each trial
