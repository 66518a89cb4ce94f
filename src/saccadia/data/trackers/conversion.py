"""Tracker exports and tables of any origin as one fixation table."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path

import numpy as np
import polars as pl

from saccadia.arrays import Point
from saccadia.data.clock import MomentLike, Window, windowed
from saccadia.data.document import Document, plain
from saccadia.data.faults import count_faults, describe_exclusions, faults_of, total_counts
from saccadia.data.runs import first_rows, run_starts, spread
from saccadia.data.table import OPTIONAL, SCHEMA, Frame, as_polars, conformed, ordered
from saccadia.data.trackers.coco import read_coco
from saccadia.data.trackers.display import Display
from saccadia.data.trackers.doubts import warn_of_units
from saccadia.data.trackers.export import KEPT, NO_IMAGE, ROLES, Export, Request
from saccadia.data.trackers.eyelink import read_asc
from saccadia.data.trackers.onsets import with_onsets
from saccadia.data.trackers.placing import on_images
from saccadia.data.trackers.tables import read_table
from saccadia.data.trackers.units import MS_PER_UNIT
from saccadia.data.trackers.viewings import empty_trials, viewings
from saccadia.errors import InputError, check_choice
from saccadia.files import FilePath

_log = logging.getLogger(__name__)
_ROLE_ALIASES = {"duration_ms": "duration", "index": "order", "onset_ms": "onset"}
_RAW_RECORDINGS = {".edf": "convert it with edf2asc", ".idf": "export its events from BeGaze"}
_COLUMNS = {"order": "index", "duration": "duration_ms", "onset": "onset_ms"}


def read_fixations(
    path: FilePath | Frame,
    *,
    columns: Mapping[str, str | None] | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Read a fixation table, sorted by trial and index, as `read_exports` would.

    `path` is delimited text, a workbook, a tracker's export or a frame. A table must name its
    images and subjects. Faulty fixations are kept; `clean` leaves them out. `columns` and
    `encoding` are those of `read_exports`.
    """
    return read_one(path, Request(columns=_roles(columns), encoding=encoding, needs_names=True))


def read_one(source: FilePath | Frame, request: Request) -> pl.DataFrame:
    """One file's or frame's table, with a notice only if something had to be decided."""
    is_file = isinstance(source, str | os.PathLike)
    table = Path(source) if isinstance(source, str | os.PathLike) else as_polars(source)
    name = Path(str(source)).stem if is_file else "1"
    return _joined(_read(table, name, request, counts_faults=False), request)


def read_exports(
    paths: FilePath | Iterable[FilePath],
    *,
    display: Display | None = None,
    eye: str = "left",
    columns: Mapping[str, str | None] | None = None,
    keep: str | Iterable[str] = (),
    start: MomentLike = None,
    end: MomentLike = None,
    image: str | None = None,
    subject: str | None = None,
    duration_unit: str | None = None,
    fractions: bool = False,
    encoding: str | None = None,
) -> pl.DataFrame:
    """The fixations of one `eye` in these exports, on the screen or not, as a fixation table.

    display: how the images were shown, for positions on them
    columns: the files' own column for roles such as `image`, or None where they have none
    keep: columns, trial variables and messages to carry along, or "all" for all but messages
    start, end: the part of each trial to keep; each a time in ms, or a message and any `+ms`
    image, subject: one name for all rows
    duration_unit, fractions: the units of a table of your own: s, ms, us or ns; 0 to 1
    encoding: the files' code page, such as cp1251, if they are neither Unicode nor Western
    """
    if display and display.placement not in (None, "centre") and not display.maps_to_images:
        raise InputError("--placement needs --image-px or --images")
    kept = [keep] if isinstance(keep, str) else list(keep)
    window = None if start is None and end is None else Window.of(start, end)
    request = Request(
        display=display or Display(),
        eye=check_choice("eye", eye.lower(), ("left", "right")),
        columns=_roles(columns),
        keep=[name for name in kept if name != "all"],
        keeps_all="all" in kept,
        messages=window.messages if window else (),
        image=image,
        subject=subject,
        duration_unit=duration_unit and check_choice("duration unit", duration_unit, MS_PER_UNIT),
        fractions=fractions,
        encoding=encoding,
    )
    parts = [
        part
        for name, path in _named_files(paths).items()
        for part in _read(path, name, request, counts_faults=True)
    ]
    if not any(part["index"].count() for part in parts):
        raise InputError("no fixations were found; export fixation events, not only samples")
    table = _joined(parts, request)
    if window:
        moments = {name for part in parts for name in part.columns if name.startswith(_MOMENT)}
        table = windowed(table, window, [name.removeprefix(_MOMENT) for name in moments])
    return table


_MOMENT = "moment "  # marks a kept column as a message's time


def _roles(columns: Mapping[str, str | None] | None) -> dict[str, str | None]:
    return {
        check_choice("column role", _ROLE_ALIASES.get(role, role), ROLES): name
        for role, name in (columns or {}).items()
    }


def _named_files(paths: FilePath | Iterable[FilePath]) -> dict[str, Path]:
    """Each file once, under its stem, or under its relative path if that stem is shared."""
    given = map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths)
    files = {path.resolve(): path for path in given}
    stems = Counter(path.stem for path in files.values())
    root = os.path.commonpath([file.parent for file in files] or [Path()])
    return {
        path.stem if stems[path.stem] == 1 else file.relative_to(root).as_posix(): path
        for file, path in files.items()
    }


def _exports(source: Path | pl.DataFrame, request: Request) -> tuple[Path, list[Export]]:
    if isinstance(source, Path) and (remedy := _RAW_RECORDINGS.get(source.suffix.lower())):
        raise InputError(f"{source} is the tracker's own binary file; {remedy} first")
    document = Document(source, request.encoding)
    exports = read_asc(document, request) or read_coco(document, request)
    return document.path, exports or read_table(document, request)


def _read(
    source: Path | pl.DataFrame, name: str, request: Request, *, counts_faults: bool
) -> list[pl.DataFrame]:
    """A file's viewings, with the columns of a table; `name` is the subject if it has none."""
    path, exports = _exports(source, request)
    tables = []
    for export in exports:
        rows, remarks = viewings(export, request.eye, path)
        rows, of_onsets = with_onsets(rows, export)
        empty = empty_trials(export.rows)
        if export.is_own and len(empty):
            marks = empty.with_columns(viewing=-1 - pl.int_range(pl.len()))
            rows = pl.concat([rows, marks], how="diagonal_relaxed")
        if "image" not in export.sources and not request.image and not _has(rows, "image"):
            remarks.append("It names no images; use --column image=NAME or --image NAME.")
        rows = _named(rows, export, name, request)
        rows, sizes, of_places = on_images(rows, export, request.display, path)
        table = _as_table(rows, export)
        warn_of_units(table, path)
        remarks = [*export.remarks, *remarks, *of_onsets, *of_places]
        is_plain = all(
            plain(title) in plain(f"{_COLUMNS.get(role, role)} in ms")
            for role, title in export.sources.items()
        )
        if counts_faults:
            remarks.append(_faults(table, sizes, 0 if export.is_own else len(empty)))
        if remarks or not is_plain:
            _report(path, export, table, remarks)
        tables.append(table)
    return tables


def _has(rows: pl.DataFrame, column: str) -> bool:
    return column in rows.columns and rows[column].count() > 0


def _named(rows: pl.DataFrame, export: Export, name: str, request: Request) -> pl.DataFrame:
    """Every row with a subject and an image. Where a file names no image, each trial is one."""
    subject = pl.col("subject").fill_null(name) if "subject" in rows.columns else pl.lit(name)
    rows = rows.with_columns(subject=pl.lit(request.subject) if request.subject else subject)
    if request.image:
        return rows.with_columns(image=pl.lit(request.image))
    if not _has(rows, "image"):
        number = pl.col("viewing").rank("dense").over("subject").cast(pl.String)
        if "trial" in rows.columns:
            number = pl.col("trial").str.extract(r"(?i)^(?:trial\W*)?(\d+)$").fill_null(number)
        return rows.with_columns(image="trial " + number)
    rows = rows.with_columns(pl.col("image").fill_null(NO_IMAGE))
    if (stimuli := request.display.stimuli) and f"{KEPT}task" in rows.columns:
        named = stimuli.by_task(rows.select("image", task=f"{KEPT}task"))
        rows = rows.with_columns(named["image"])
    return rows


def _as_table(rows: pl.DataFrame, export: Export) -> pl.DataFrame:
    """The columns of a fixation table, the kept ones, and `viewing`."""
    starts = run_starts(rows, ["viewing"])
    if export.is_own and plain(export.sources.get("order", "")) == "index":
        index = rows["order"].cast(pl.Int64)
    elif export.traits.side_by_side:
        rank = rows.select("viewing", pl.col("order").rank("ordinal").over("recording"))
        index = rank.select(pl.col("order") - pl.col("order").min().over("viewing")).to_series()
    else:
        place = pl.Series(np.arange(len(rows)) - spread(starts, starts, len(rows)))
        index = rows.select(pl.when(pl.col("order").is_not_null()).then(place)).to_series()
    rows = rows.with_columns(index=index).rename({"duration": "duration_ms"}, strict=False)
    rows = rows.rename({"onset": "onset_ms"}, strict=False)
    absent = {"duration_ms": pl.lit(None, pl.Float64)} if "duration_ms" not in rows.columns else {}
    if not export.is_own and "trial" not in rows.columns:
        absent["trial"] = pl.lit(None, pl.String)
    marks = {}
    if export.messages is not None:
        marks = {_MOMENT + name: pl.lit(None) for name in export.messages["name"].unique()}
    if export.sources.get("image") == "IMGLOAD":
        marks["is_path"] = pl.lit(True)
    rows = rows.with_columns(**absent)
    names = [n for n in rows.columns if n in OPTIONAL or n.startswith(KEPT)]
    return rows.select(*SCHEMA, "viewing", *names, **marks)


def _faults(table: pl.DataFrame, sizes: Mapping[str, Point], empty: int) -> str:
    starts = run_starts(table, ["viewing"])
    counts = total_counts(count_faults(table, starts, faults_of(table, sizes), sizes).values())
    counts["empty_trials"] += empty
    return describe_exclusions(counts, ahead=True)


def _report(path: Path, export: Export, table: pl.DataFrame, remarks: list[str]) -> None:
    found = f"fixations: {table['index'].count():,}; scanpaths: {table['viewing'].n_unique():,}"
    taken = "; ".join(f"{role}: {title}" for role, title in export.sources.items())
    lines = [
        f"{path} ({export.format}): {found}",
        *[f"Columns taken for {taken}."] * bool(taken),
        *remarks,
    ]
    _log.info("%s", "\n  ".join(lines))


def _joined(parts: list[pl.DataFrame], request: Request) -> pl.DataFrame:
    """One table of several files' viewings, in which no two of them have the same trial."""
    numbered = [part.with_columns(file=pl.lit(n, pl.Int32)) for n, part in enumerate(parts)]
    rows = pl.concat(numbered, how="diagonal_relaxed")
    if "is_path" in rows.columns:
        rows = rows.with_columns(_without_folders(rows["image"], request.display))
    starts = run_starts(rows, ["file", "viewing"])
    if (trials := _trial_names(rows.select(pl.col("^(image|subject|trial)$"))[starts])) is not None:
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


def _without_folders(images: pl.Series, display: Display) -> pl.Series:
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
    if display.stimuli:
        matches = {name: display.stimuli.match([name]).get(name) for name in paths}
        short = {name: image or "/".join(paths[name]) for name, image in matches.items()}
    return images.replace(short)


def _free_name(name: str) -> str:
    """A study's name for a column, unless the table has a use of its own for it."""
    return f"study_{name}" if name.casefold() in SCHEMA or name.casefold() in OPTIONAL else name
