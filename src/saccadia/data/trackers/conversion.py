"""Tracker exports to one fixation table."""

import logging
import math
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from saccadia.arrays import Point
from saccadia.data.document import Document
from saccadia.data.faults import clean, describe_exclusions
from saccadia.data.table import TRIAL, VALUES, ordered, warn_of_units
from saccadia.data.trackers.coco import read_coco
from saccadia.data.trackers.display import Display
from saccadia.data.trackers.export import ROLES, Export
from saccadia.data.trackers.eyelink import read_asc
from saccadia.data.trackers.tables import MS_PER_UNIT, read_table
from saccadia.data.trackers.viewings import viewings
from saccadia.errors import InputError, InputWarning, check_choice
from saccadia.files import FilePath

_log = logging.getLogger(__name__)
_ROLE_ALIASES = {"duration": "duration_ms", "index": "order"}
_RAW_RECORDINGS = {".edf": "convert it with edf2asc", ".idf": "export its events from BeGaze"}


def read_exports(
    paths: FilePath | Iterable[FilePath],
    *,
    display: Display | None = None,
    eye: str = "left",
    columns: Mapping[str, str] | None = None,
    image: str | None = None,
    subject: str | None = None,
    duration_unit: str | None = None,
    fractions: bool = False,
) -> pl.DataFrame:
    """Every fixation of one eye in these exports, on the screen or not, as a fixation table.

    `columns` maps roles such as `image` to the files' own column names; `image` and `subject`
    give one name to all rows. `duration_unit` and `fractions` describe a table of your own.
    """
    display = display or Display()
    eye = check_choice("eye", eye.lower(), ("left", "right"))
    if duration_unit is not None:
        check_choice("duration unit", duration_unit, MS_PER_UNIT)
    roles = {
        check_choice("column role", _ROLE_ALIASES.get(role, role), ROLES.names()): name
        for role, name in (columns or {}).items()
    }
    tables = []
    for name, path in _named_files(paths).items():
        export = _read_export(path, roles, duration_unit)
        table, remarks, empty_trials = viewings(export, eye)
        if table["unnamed"].any() and not image:
            remarks.append("It names no images; use --column image=NAME or --image NAME.")
        table = table.with_columns(
            image=pl.lit(image) if image else "image",
            subject=pl.lit(subject) if subject else pl.col("subject").fill_null(name),
            index=pl.int_range(pl.len()).over("viewing"),
        )
        if export.on_media and display.maps_to_images:
            remarks.append("Its positions refer to the media, so no placement is applied.")
        export = replace(export, fractions=export.fractions or fractions)
        table, sizes = _on_images(table, export, display, path)
        warn_of_units(table, path)
        _report(path, export, table, sizes, remarks, empty_trials)
        tables.append(table.select(*TRIAL, "index", *VALUES))
    if not any(map(len, tables)):
        raise InputError("no fixations were found; export fixation events, not only samples")
    return ordered(_repeats_apart(pl.concat(tables)), "the converted table")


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


def _read_export(path: Path, columns: Mapping[str, str], duration_unit: str | None) -> Export:
    if remedy := _RAW_RECORDINGS.get(path.suffix.lower()):
        raise InputError(f"{path} is the tracker's own binary file; {remedy} first")
    document = Document(path)
    export = read_asc(document, columns) or read_coco(document, columns)
    return export or read_table(document, columns, duration_unit)


def _on_images(
    table: pl.DataFrame, export: Export, display: Display, path: Path
) -> tuple[pl.DataFrame, dict[str, Point]]:
    """Positions in image pixels if `display` places the images, else in screen pixels; and sizes.

    The placeholder (0, 0) stays as it is, so that scoring still knows it.
    """
    names = table["image"].unique(maintain_order=True).to_list()
    sizes = display.sizes(names)
    screen_px = display.screen_px or export.screen_px
    if export.on_media and export.fractions and sizes and len(sizes) == len(names):
        screen_px = (1, 1)  # the images' own sizes are enough
    x, y = pl.col("x"), pl.col("y")
    placeholder = (x == 0) & (y == 0)
    if export.fractions:
        if screen_px is None:
            raise InputError(
                f"{path} holds positions as fractions; give the size of the screen or surface "
                "in pixels, like --screen-px 1920x1080"
            )
        x, y = x * screen_px[0], (1 - y if export.bottom_up else y) * screen_px[1]

    if not export.on_media:
        rects = {name: display.rect(size, screen_px) for name, size in sizes.items()}
    elif export.fractions and screen_px:
        rects = dict.fromkeys(sizes, (0, 0, *screen_px))
    else:
        rects = {}
    if display.maps_to_images and (unknown := [name for name in names if name not in sizes]):
        message = f"{len(unknown)} images, such as {unknown[0]!r}, are not in {display.images}"
        warnings.warn(
            f"{message}; their positions stay in screen pixels", InputWarning, stacklevel=3
        )

    def mapped(position: pl.Expr, axis: int) -> pl.Expr:
        starts = {name: float(rect[axis]) for name, rect in rects.items()}
        scales = {name: sizes[name][axis] / rect[axis + 2] for name, rect in rects.items()}
        if rects:
            position -= pl.col("image").replace_strict(starts, default=0.0)
            position *= pl.col("image").replace_strict(scales, default=1.0)
        return pl.when(placeholder).then(0.0).otherwise(position)

    table = table.with_columns(x=mapped(x, 0), y=mapped(y, 1)).with_columns(pl.col(VALUES).round(6))
    return table, dict.fromkeys(names, screen_px or (math.inf, math.inf)) | sizes


def _report(
    path: Path,
    export: Export,
    table: pl.DataFrame,
    sizes: Mapping[str, Point],
    remarks: list[str],
    empty_trials: int,
) -> None:
    _, counts = clean(table.with_columns(subject="viewing"), sizes)
    counts["empty_trials"] += empty_trials
    found = f"fixations: {len(table):,}; scanpaths: {table['viewing'].n_unique():,}"
    lines = [
        f"{path} ({export.format}): {found}",
        *remarks,
        describe_exclusions(counts, ahead=True),
    ]
    _log.info("%s", "\n  ".join(lines))


def _repeats_apart(table: pl.DataFrame) -> pl.DataFrame:
    """A subject's second viewing of an image goes under the name `subject#2`, and so on."""
    starts = table.filter(pl.col("index") == 0)
    repeats = starts.select(repeat=pl.int_range(1, pl.len() + 1).over(TRIAL))["repeat"]
    if not (count := (repeats > 1).sum()):
        return table
    _log.info("Repeated viewings of an image (%d) have subject names ending #2, #3, …", count)
    repeat = pl.lit(repeats).gather((pl.col("index") == 0).cum_sum() - 1)
    apart = pl.when(repeat > 1).then(pl.format("{}#{}", "subject", repeat)).otherwise("subject")
    return table.with_columns(subject=apart)
