"""EyeLink's ASC files, as `edf2asc` writes them."""

import re
from collections.abc import Mapping

import polars as pl

from saccadia.data.cells import Cells
from saccadia.data.document import Document
from saccadia.data.trackers.export import Export
from saccadia.errors import InputError, check_choice

_SIGNATURE = re.compile(r"^(\*\* CONVERTED FROM|EFIX\s+[LR]\s|START\s+\d+\s+(LEFT|RIGHT))", re.M)
_EVENT = re.compile(r"\n((?:EFIX|MSG|START|EVENTS)\s.*)")
_FIXATION = (
    r"^EFIX\s+(?<eye>[LR])\s+(?<order>\S+)\s+\S+\s+(?<duration_ms>\S+)\s+(?<x>\S+)\s+(?<y>\S+)\s"
)
_MESSAGE = r"^MSG\s+\S+\s+(?:-?\d+\s+)?"  # the time may be followed by an offset
_IMAGE = _MESSAGE + r"!V IMGLOAD\s+\w+\s+(.+?)(?:\s+-?[\d.]+)*\s*$"
_VARIABLE = _MESSAGE + r"!V TRIAL_VAR\s+(?<name>\S+)\s*(?<value>.*?)\s*$"
_BOUNDS = re.compile(r"(?:GAZE|DISPLAY)_COORDS[\s=]+" + r"(-?\d+)(?:[.,]\d+)?[\s,]+" * 4)


def read_asc(document: Document, columns: Mapping[str, str]) -> Export | None:
    """The EFIX events of each trial. `columns` may name trial variables for image and subject."""
    text = document.pages[0]
    if not _SIGNATURE.search(text, endpos=100_000):
        return None
    events = pl.Series("event", _EVENT.findall("\n" + text), pl.String)
    if events.str.contains(r"^EVENTS\s+(HREF|PUPIL)").any():
        raise InputError(f"{document.path} has no screen positions; convert it with edf2asc -eg")
    event = pl.col("event")
    has_ids = events.str.contains(_MESSAGE + "TRIALID").any()
    begins = event.str.contains(_MESSAGE + "TRIALID" if has_ids else "^START")
    lines = events.to_frame().with_columns(
        event.str.extract_groups(_FIXATION).struct.unnest(),
        event.str.extract_groups(_VARIABLE).struct.unnest(),
        recording=begins.cum_sum(),
        trial=event.str.extract(_MESSAGE + r"TRIALID\s*(.*?)\s*$") if has_ids else begins.cum_sum(),
        image=event.str.extract(_IMAGE).str.replace(r"^.*[/\\]", ""),
    )
    if len(cut := lines.filter(event.str.starts_with("EFIX") & pl.col("eye").is_null())):
        raise InputError(f"{document.path} has an incomplete fixation: {cut['event'][0][:60]!r}")

    named = {}
    for role, name in columns.items():
        check_choice("column for an ASC file", role, ("image", "subject"))
        check_choice("trial variable", name, lines["name"].drop_nulls().unique().sort().to_list())
        named[role] = pl.col("value").filter(pl.col("name") == name).last().over("recording")
    lines = lines.with_columns(pl.col("trial", "image").forward_fill().over("recording"))
    lines = lines.with_columns(pl.col("image").backward_fill().over("recording"))
    lines = lines.with_columns(**named).filter(begins | pl.col("eye").is_not_null())

    values = ("order", "x", "y", "duration_ms")
    cells = Cells(document.path, lines, {name: f"{name} of an EFIX event" for name in values}, ",")
    rows = lines.with_columns(cells.numbers(*values))
    # Gaze positions are in the coordinates that the experiment declared, usually 0 0 W-1 H-1.
    declared = [match for line in events if (match := _BOUNDS.search(line + " "))]
    if not declared:
        return Export("EyeLink ASC", rows)
    left, top, right, bottom = map(int, max(declared, key=lambda m: "GAZE" in m[0]).groups())
    width, height = (abs(span) + span % 2 for span in (right - left, bottom - top))
    rows = rows.with_columns(pl.col("x") - left, (pl.col("y") - top) * (-1 if bottom < top else 1))
    return Export("EyeLink ASC", rows, (width, height))
