"""Reading the exports that are tables."""

import re
from collections.abc import Mapping

import polars as pl

from saccadia.arrays import Point
from saccadia.data.cells import Cells
from saccadia.data.document import Document
from saccadia.data.trackers.export import ROLES, Export
from saccadia.data.trackers.formats import FORMATS, OTHER, SMI_EVENTS, Format
from saccadia.errors import InputError

MS_PER_UNIT = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}

_SMI_STIMULUS = re.compile(
    r"UserEvent\W+\d+\W+\d+\W+(\d+)\W+Message: *(.+?\.(?:jpe?g|png|bmp|gif|tiff?|avi|wmv|mp4))\b",
    re.IGNORECASE,
)


def read_table(document: Document, columns: Mapping[str, str], duration_unit: str | None) -> Export:
    """The first of `FORMATS` whose columns the file has. `columns` replace the format's own."""
    chosen = {role: (name,) for role, name in columns.items()}
    form = _recognise(document, {"x", "y"} <= chosen.keys())
    cells = document.cells(
        {**form.columns, **chosen},
        (*form.required, *chosen),
        "check the names given with --column",
        mixed=form is SMI_EVENTS,
    )
    names = [role for role in ROLES if role in cells and ROLES[role] == pl.String]
    rows = _fixation_values(cells, form).with_columns(map(cells.text, names))
    if "duration_ms" in cells:
        stated = re.search(r"[\[(]([mnuµμ]?s)[])]", cells.titles["duration_ms"].lower())
        unit = duration_unit or (re.sub("[µμ]", "u", stated[1]) if stated else form.duration_unit)
        rows = rows.with_columns(pl.col("duration_ms") * MS_PER_UNIT[unit])

    facts = _preamble(document, cells)
    if form is SMI_EVENTS:
        rows = _smi_rows(document, cells, rows)
    for role, keys in {"subject": ("subject", "participant"), "image": ("stimulus",)}.items():
        if stated_name := next((facts[key] for key in keys if key in facts), None):
            known = pl.col(role) if role in rows.columns else pl.lit(None, pl.String)
            rows = rows.with_columns(known.fill_null(stated_name).alias(role))
    fractions = form.fractions or facts.get("coordinate unit", "").lower().startswith("normali")
    screen_px = _screen_px(cells, facts)
    return Export(
        form.name,
        rows,
        screen_px,
        fractions=fractions,
        on_media=form.on_media,
        bottom_up=form.bottom_up,
        samples=form.samples,
        restarts=form.restarts,
    )


def _recognise(document: Document, has_named_positions: bool) -> Format:
    for form in FORMATS:
        if document.has({role: form.columns[role] for role in form.required}):
            return form
    if has_named_positions:
        return OTHER
    for form in FORMATS:  # positions alone, so that the message can name what else is needed
        if document.has({axis: form.columns[axis] for axis in "xy"}):
            lacking = [form.columns[role][0] for role in form.required[2:]]
            raise InputError(
                f"{document.path} looks like {form.name}, whose fixations also need the columns "
                f"{', '.join(lacking)}; export those too"
            )
    raise InputError(
        f"{document.path} is not an export of fixations that is recognised; for any other table, "
        "name its columns like --column x=GazeX --column y=GazeY"
    )


def _fixation_values(cells: Cells, form: Format) -> pl.DataFrame:
    """Order, position and duration; all null in the rows that are not fixations."""
    is_fixation = pl.lit(True)
    if "kind" in cells:
        is_fixation = pl.col("kind").str.contains("(?i)^(fixation|visual intake)")
    if "valid" in cells:
        is_fixation = ~pl.col("valid").str.contains(r"(?i)^(0[.,]?0*|false)$")
    roles = [role for role in ROLES if role in cells and ROLES[role] == pl.Float64]
    values = cells.only(is_fixation, roles).numbers(*roles)
    if "order" not in cells:
        fixations = cells.frame.select(order=pl.when(is_fixation).then(pl.int_range(pl.len())))
        return values.hstack(fixations)
    unordered = values["order"].is_null() & values["x"].is_not_null()
    cells.refuse(unordered, "a fixation needs its place in the order", "order")
    return values


def _preamble(document: Document, cells: Cells) -> dict[str, str]:
    """The lines like `Subject: P106` above the table."""
    above = document.pages[0][:20_000].partition(cells.titles["x"])[0]
    pairs = re.findall(r'^[#"\s]*(\w[\w ]*):[\s,;"]*?(\w.*?)[,;"\t ]*$', above, re.MULTILINE)
    return {key.lower(): value for key, value in pairs}


def _screen_px(cells: Cells, facts: Mapping[str, str]) -> Point | None:
    if "width" in cells and "height" in cells:
        sizes = cells.numbers("width", "height").drop_nulls().unique()
        return (sizes["width"][0], sizes["height"][0]) if len(sizes) == 1 else None
    stated = re.match(r"(\d+) *x *(\d+)", facts.get("screen resolution", ""), re.IGNORECASE)
    return (int(stated[1]), int(stated[2])) if stated else None


def _smi_rows(document: Document, cells: Cells, rows: pl.DataFrame) -> pl.DataFrame:
    """The eye is the event's last letter, and a message that names a file announces a stimulus."""
    rows = rows.with_columns(eye=cells.frame["kind"].str.extract(r"(?i)^fixation (\w)"))
    shown = sorted((float(time), name) for time, name in _SMI_STIMULUS.findall(document.pages[0]))
    if shown and "image" not in cells:
        times, images = map(pl.Series, zip(*shown, strict=True))
        latest = times.search_sorted(rows["order"].fill_null(0), side="right").cast(pl.Int64) - 1
        rows = rows.with_columns(image=images.gather(latest.clip(0)))
    return rows.filter(pl.col("order").is_not_null())
