"""Several files' viewings as one table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import polars as pl

from saccadia.data.runs import first_rows, run_starts, spread
from saccadia.data.stimuli import Stimuli
from saccadia.data.table import OPTIONAL, SCHEMA, conformed, ordered, trial_keys
from saccadia.data.trackers.export import KEPT


@dataclass(frozen=True)
class Part:
    """One export's share: a table's columns, the number of each `viewing`, and the kept ones."""

    rows: pl.DataFrame
    messages: Sequence[str]  # the kept columns that hold a message's time
    has_paths: bool  # whether images are named by their paths on the experiment's computer


def joined(parts: Sequence[Part], stimuli: Stimuli | None) -> pl.DataFrame:
    """The ordered table, in which no two viewings have the same image, subject and trial."""
    numbered = [part.rows.with_columns(part=pl.lit(n, pl.Int32)) for n, part in enumerate(parts)]
    rows = pl.concat(numbered, how="diagonal_relaxed")
    if any(part.has_paths for part in parts):
        rows = rows.with_columns(_without_folders(rows["image"], stimuli))
    starts = run_starts(rows, ["part", "viewing"])
    if (trials := _trial_names(rows.select(trial_keys(rows))[starts])) is not None:
        rows = rows.with_columns(trials.gather(spread(np.arange(len(starts)), starts, len(rows))))
    known = [name for name in (*SCHEMA, *OPTIONAL) if name in rows.columns]
    kept = {_free_name(n.removeprefix(KEPT)): pl.col(n) for n in rows.columns if n.startswith(KEPT)}
    return ordered(conformed(rows.select(*known, **kept)))[0]


def _trial_names(viewings: pl.DataFrame) -> pl.Series | None:
    """Each viewing's trial: the file's, or its place among the subject's. None if all is well."""
    repeats = (first_rows(viewings, viewings.columns) != np.arange(len(viewings))).any()
    if "trial" not in viewings.columns:
        if not repeats:
            return None
        viewings = viewings.with_columns(trial=pl.lit(None, pl.String))
    elif not (repeats or viewings["trial"].has_nulls()):
        return None
    count = pl.int_range(1, pl.len() + 1)
    named = viewings.with_columns(pl.col("trial").fill_null(count.over("subject").cast(pl.String)))
    named = named.with_columns(count=count.over(named.columns))
    again = pl.when(pl.col("count") > 1).then(pl.format("{}#{}", "trial", "count"))
    return named.select(trial=again.otherwise("trial")).to_series()


def _without_folders(images: pl.Series, stimuli: Stimuli | None) -> pl.Series:
    """Images by their files' names, with only as many folders as tell namesakes apart."""
    paths = {name: re.split(r"[/\\]+", name) for name in images.unique()}
    namesakes: dict[str, list[list[str]]] = {}
    for parts in paths.values():
        namesakes.setdefault(parts[-1], []).append(parts[:-1])
    shared = {
        file: len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))
        for file, folders in namesakes.items()
    }
    short = {name: "/".join(parts[shared[parts[-1]] :]) for name, parts in paths.items()}
    if stimuli:
        matches = {name: stimuli.match([name]).get(name) for name in paths}
        short = {name: image or "/".join(paths[name]) for name, image in matches.items()}
    return images.replace(short)


def _free_name(name: str) -> str:
    """A study's name for a column, unless the table has a use of its own for it."""
    return f"study_{name}" if name.casefold() in SCHEMA or name.casefold() in OPTIONAL else name
