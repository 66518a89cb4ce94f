"""Converting tracker exports to a fixation table on disk."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from saccadia.data import Display, read_exports, write_fixations
from saccadia.errors import InputError
from saccadia.files import FilePath, check_outputs, check_unused, record_of, write_record


def convert(
    exports: Sequence[FilePath],
    out: FilePath,
    *,
    display: Display,
    overwrite: bool = False,
    **options: Any,
) -> int:
    """Write `read_exports` to `out`, and its settings beside it; return how many fixations.

    Only an earlier conversion is replaced without `overwrite`.
    """
    out, record = Path(out), record_of(out)
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, not {out}")
    check_outputs(out, record, inputs=exports)
    if out.exists() and out.stat().st_size and not record.exists():
        check_unused(out, overwrite=overwrite)
    table = read_exports(exports, display=display, **options)
    write_fixations(table, out)
    write_record(record, exports=list(exports), **asdict(display), **options)
    return len(table)
