"""The fixation table, the one format for people and models alike."""

import warnings
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from saccadia.data.document import Document
from saccadia.data.writing import write_csv
from saccadia.errors import InputError, InputWarning
from saccadia.files import FilePath
from saccadia.scanpath import Scanpath

SCHEMA = pl.Schema(
    {
        "image": pl.String(),
        "subject": pl.String(),
        "index": pl.Int64(),
        "x": pl.Float64(),
        "y": pl.Float64(),
        "duration_ms": pl.Float64(),
    }
)
TRIAL = ("image", "subject")
VALUES = ("x", "y", "duration_ms")
COLUMNS = {**{name: (name,) for name in SCHEMA}, "duration_ms": ("duration_ms", "duration")}

_NATURALLY = (pl.col("subject").str.len_bytes(), "subject")


def read_fixations(path: FilePath) -> pl.DataFrame:
    """Read a fixation table from delimited text or a workbook, sorted by trial and index.

    Without an `index` column the rows' order counts, and without `duration_ms` durations are
    null. Faulty fixations are kept; `clean` leaves them out.
    """
    remedy = f"a fixation table has {', '.join(SCHEMA)}; `saccadia convert` makes one of an export"
    cells = Document(path).cells(COLUMNS, (*TRIAL, "x", "y"), remedy)
    table = cells.numbers(*(name for name in ("index", *VALUES) if name in cells))
    table = table.with_columns(map(cells.names, TRIAL))
    if "index" in cells:
        index = table["index"]
        positioned = table["x"].is_not_null() | table["y"].is_not_null()
        faulty = (index.is_null() & positioned) | (index != index.round()) | (index.abs() > 2**53)
        cells.refuse(faulty, "give the fixation's number in its scanpath", "index")
    table = ordered(table if "index" in cells else numbered(table), path)
    warn_of_units(table, path)
    return table


def write_fixations(table: pl.DataFrame, path: FilePath) -> None:
    """Write a fixation table as CSV, leaving unknown values empty."""
    write_csv(conformed(table), path)


def to_table(scanpaths: Mapping[str, Mapping[str, Scanpath]]) -> pl.DataFrame:
    """The fixation table of {image: {subject: scanpath}}, in the order given."""
    trials = [(str(image), str(subject)) for image, paths in scanpaths.items() for subject in paths]
    paths = [path for of_image in scanpaths.values() for path in of_image.values()]
    lengths = np.array([len(path) for path in paths], np.int64)
    trial = np.repeat(np.arange(len(paths)), lengths)
    values = {name: np.concatenate([[], *(getattr(p, name) for p in paths)]) for name in VALUES}
    index = np.arange(len(trial)) - (np.cumsum(lengths) - lengths)[trial]
    names = pl.DataFrame(trials, dict.fromkeys(TRIAL, pl.String), orient="row")[trial]
    return conformed(names.hstack(pl.DataFrame({"index": index, **values})))


def to_scanpaths(table: pl.DataFrame) -> dict[str, dict[str, Scanpath]]:
    """A fixation table as {image: {subject: scanpath}}. Every position must be known."""
    table = ordered(table, "the table")
    x, y, duration_ms = (table[name].to_numpy() for name in VALUES)
    if np.isnan(x).any() or np.isnan(y).any():
        raise InputError("the table has fixations with no position; clean() leaves them out")
    scanpaths: dict[str, dict[str, Scanpath]] = {}
    for image, subject, rows in trials(table):
        scanpaths.setdefault(image, {})[subject] = Scanpath(x[rows], y[rows], duration_ms[rows])
    return scanpaths


def conformed(table: pl.DataFrame) -> pl.DataFrame:
    """Exactly the columns and types of `SCHEMA`, with null for NaN and for absent durations."""
    if "duration_ms" not in table.columns:
        table = table.with_columns(duration_ms=None)
    if lacking := [name for name in SCHEMA if name not in table.columns]:
        raise InputError(f"a fixation table needs the column {', '.join(lacking)}")
    if table["image"].has_nulls() or table["subject"].has_nulls():
        raise InputError("every row of a fixation table needs an image and a subject")
    try:
        return table.select(SCHEMA.names()).cast(SCHEMA).fill_nan(None)
    except pl.exceptions.InvalidOperationError as error:
        raise InputError(f"index, {', '.join(VALUES)} must be numbers") from error


def numbered(table: pl.DataFrame) -> pl.DataFrame:
    """The table with an `index` that counts the rows of each trial in their present order."""
    return table.with_columns(index=pl.int_range(pl.len()).over(TRIAL))


def ordered(table: pl.DataFrame, source: object) -> pl.DataFrame:
    """The table conformed and sorted by image, subject and index. Subject 2 precedes 10."""
    table = conformed(table)
    names = table.select(TRIAL).filter(starts_trial())
    images = names["image"].unique().sort()
    subjects = names.select(pl.col("subject").unique()).sort(_NATURALLY)["subject"]
    image_rank = pl.col("image").cast(pl.Enum(images)).to_physical().cast(pl.Int64)
    subject_rank = pl.col("subject").cast(pl.Enum(subjects)).to_physical()
    keys = table.select("index", trial=image_rank * len(subjects) + subject_rank)
    step = keys.select(pl.all().diff())
    if not ((step["trial"] > 0) | ((step["trial"] == 0) & (step["index"] > 0))).all():
        table = table[keys.select(pl.arg_sort_by("trial", "index")).to_series()]
        repeats = table.filter(~starts_trial() & (pl.col("index").diff() == 0))
        if len(repeats):
            image, subject, index, *_ = repeats.row(0)
            raise InputError(
                f"{source} has two fixations with index {index} for subject {subject!r} on "
                f"{image!r}; remove one, or give each viewing a subject name of its own"
            )
    return table


def starts_trial() -> pl.Expr:
    """Whether a row's image or subject differs from the row above."""
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in TRIAL)


def trials(table: pl.DataFrame) -> Iterator[tuple[str, str, slice]]:
    """The image, the subject and the rows of each trial in an ordered table."""
    firsts = table.with_row_index("row").filter(starts_trial())
    bounds = pairwise([*firsts["row"].to_list(), len(table)])
    for (image, subject), rows in zip(firsts.select(TRIAL).rows(), bounds, strict=True):
        yield image, subject, slice(*rows)


def warn_of_units(table: pl.DataFrame, source: object) -> None:
    """Warn when positions look like fractions, or durations like seconds or microseconds."""
    reach = pl.max_horizontal(pl.col("x", "y").abs())
    duration = pl.col("duration_ms")
    typical_px, typical_ms = table.select(
        reach.filter(reach > 0).quantile(0.9), duration.filter(duration > 0).median()
    ).row(0)
    doubts = []
    if typical_px is not None and typical_px < 2:
        doubts.append("positions look like fractions of the image, not pixels")
    if typical_ms is not None and not 5 < typical_ms < 20_000:
        unit = "seconds" if typical_ms <= 5 else "microseconds"
        doubts.append(f"durations look like {unit}, not milliseconds (median {typical_ms:g})")
    for doubt in doubts:
        warnings.warn(f"{source}: {doubt}", InputWarning, stacklevel=3)
