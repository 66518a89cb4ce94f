"""What every reader of a format is asked, and what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from saccadia.arrays import Point
from saccadia.data.trackers.display import Display

# The roles whose column a user can name. `order` is a number that rises.
ROLES = ("image", "subject", "trial", "eye", "order", "onset", "x", "y", "duration")
KEPT = "kept "  # begins the names of a study's own columns, until the table is made
NO_IMAGE = "(no image)"
IMAGE_FILE = r"(?i)\.(jpe?g|png|bmp|gif|tiff?|webp|avif|pcx|avi|wmv|mp4|mov|xvd)$"


@dataclass(frozen=True, kw_only=True)
class Request:
    """How to read a file. `columns` gives roles their column, or None if the file has none."""

    display: Display = field(default_factory=Display)
    eye: str = "left"
    columns: Mapping[str, str | None] = field(default_factory=dict)
    keep: Sequence[str] = ()
    keeps_all: bool = False
    messages: Sequence[str] = ()  # needed for a window; kept whatever else is
    image: str | None = None
    subject: str | None = None
    duration_unit: str | None = None
    fractions: bool = False
    origin: str = "top-left"
    encoding: str | None = None
    needs_names: bool = False  # a table of one's own must name its images and subjects


@dataclass(frozen=True, kw_only=True)
class Traits:
    """How to understand a format's rows."""

    span: float | None = None  # 1 if positions are fractions, 100 if they are percentages
    # What positions refer to. A surface is the screen if its size is given, or else the image.
    frame: Literal["screen", "surface", "media"] = "screen"
    bottom_up: bool = False  # y starts at the bottom edge
    samples: bool = False  # a fixation may fill many rows, the last of which is complete
    restarts: bool = False  # the order starts again in each trial
    running: bool = False  # the order runs on, so that an image which returns is seen anew
    side_by_side: bool = False  # a trial may show several images, and is numbered across them
    clock: Literal["image", "recording"] | None = None  # what onsets count from, if known


@dataclass(frozen=True, kw_only=True)
class Export:
    """A file's rows, with a column for each of `ROLES` that it has; times are in ms.

    `order` is always there, and is null in a row that is no fixation. Further columns may be:

    - `recording`: whatever else tells two viewings apart
    - `shown`: when the image appeared, on the clock of `onset`
    - `left`, `top`, `width`, `height`: where the image was on the screen
    - `media_width`, `media_height`: the image's own size
    - the study's own, whose names begin with `KEPT`

    `messages` has a `name`, an `onset` and the rows' subject, recording and trial.
    """

    format: str
    rows: pl.DataFrame
    traits: Traits
    sources: Mapping[str, str]  # what each role was taken from
    ordered_by: Literal["number", "time", "row"] = "number"
    is_own: bool = False  # a table of the user's, not of a vendor's
    screen_px: Point | None = None
    messages: pl.DataFrame | None = None
    remarks: Sequence[str] = ()


def named_messages(messages: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """The rows whose `message` is one of `names` or begins with it, with that `name`."""
    words = pl.col("message").str.to_lowercase().str.replace_all(r"\s+", " ") + " "
    return pl.concat(
        messages.filter(words.str.starts_with(f"{name.lower()} ")).with_columns(name=pl.lit(name))
        for name in names
    )


def some_of(names: Sequence[str], most: int = 20) -> str:
    """Names to choose from, in a message."""
    return ", ".join(names[:most]) + ", …" * (len(names) > most) or "none"
