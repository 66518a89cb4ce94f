"""Converting tracker exports to a fixation table on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from saccadia.data import Display, read_exports, write_fixations
from saccadia.data.clock import TrialTimeLike
from saccadia.errors import InputError
from saccadia.files import FilePath, claim, record_of, write_record


def convert(
    exports: Sequence[FilePath],
    out: FilePath,
    *,
    display: Display | None = None,
    eye: str = "left",
    columns: Mapping[str, str | None] | None = None,
    keep: str | Sequence[str] = (),
    start: TrialTimeLike = None,
    end: TrialTimeLike = None,
    image: str | None = None,
    subject: str | None = None,
    duration_unit: str | None = None,
    fractions: bool = False,
    origin: str = "top-left",
    encoding: str | None = None,
    overwrite: bool = False,
) -> int:
    """Write `read_exports` to `out`, and its settings beside it; return how many fixations.

    The options are those of `read_exports`. Only an unchanged conversion of the same exports is
    replaced without `overwrite`.
    """
    out, record, display = Path(out), record_of(out), display or Display()
    if out.suffix.lower() != ".csv":
        raise InputError(f"`out` must name a .csv file, not {out}")
    options: dict[str, Any] = {
        "eye": eye,
        "columns": columns,
        "keep": keep,
        "start": start,
        "end": end,
        "image": image,
        "subject": subject,
        "duration_unit": duration_unit,
        "fractions": fractions,
        "origin": origin,
        "encoding": encoding,
    }
    with claim(out, record, overwrite=overwrite, inputs=exports, same_inputs=True):
        table = read_exports(exports, display=display, **options)
        write_fixations(table, out)
        write_record(record, exports=list(exports), **asdict(display), **options)
    return table["index"].count()
