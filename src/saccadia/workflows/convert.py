"""Converting tracker exports to a fixation table on disk."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from saccadia.data import Display, read_exports, write_fixations
from saccadia.errors import InputError
from saccadia.files import FilePath, claim, record_of, write_record


def convert(
    exports: Sequence[FilePath],
    out: FilePath,
    *,
    display: Display,
    overwrite: bool = False,
    **options: Any,
) -> int:
    """Write `read_exports` to `out`, and its settings beside it; return how many fixations.

    Only an unchanged conversion of the same exports is replaced without `overwrite`.
    """
    out, record = Path(out), record_of(out)
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, not {out}")
    with claim(out, record, overwrite=overwrite, inputs=exports, same_inputs=True):
        table = read_exports(exports, display=display, **options)
        write_fixations(table, out)
        write_record(record, exports=list(exports), **asdict(display), **options)
    return len(table)
