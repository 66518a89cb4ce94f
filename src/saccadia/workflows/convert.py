"""Converting tracker exports to a fixation table on disk."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from saccadia.data import Display, read_exports, write_fixations
from saccadia.errors import InputError
from saccadia.files import FilePath, write_record


def convert(exports: Sequence[FilePath], out: FilePath, *, display: Display, **options: Any) -> int:
    """Write `read_exports` to `out`, and its settings beside it; return how many fixations."""
    out, record = Path(out), Path(f"{out}.json")
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise InputError(f"--out must name a .csv file, not {out}")
    for output in filter(Path.exists, (out, record)):
        if any(Path(export).exists() and output.samefile(export) for export in exports):
            raise InputError(f"{output} is one of the exports; choose another --out")
    table = read_exports(exports, display=display, **options)
    write_fixations(table, out)
    write_record(record, exports=list(exports), **asdict(display), **options)
    return len(table)
