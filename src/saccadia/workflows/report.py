"""A comparison as files: the report's page, and its numbers as CSV."""

from pathlib import Path

from saccadia.analysis.comparison import Comparison
from saccadia.data import write_csv
from saccadia.display.report import render_report
from saccadia.errors import InputError
from saccadia.files import (
    FilePath,
    check_kind,
    check_outputs,
    record_of,
    write_bytes,
    write_record,
)


def write_report(comparison: Comparison, out: FilePath, *, title: str | None = None) -> None:
    """Write the self-contained page, which also records how it was made."""
    write_bytes(check_page(out), render_report(comparison, title=title).encode(errors="replace"))


def write_tables(comparison: Comparison, csv: FilePath) -> None:
    """Write the measures to `csv`, and beside it the differences and how both were made."""
    measures, differences = check_tables(csv)
    write_csv(comparison.measures(), measures)
    write_csv(comparison.differences(), differences)
    model, people = comparison.model, comparison.people
    write_record(
        record_of(measures),
        model=model and {"name": model.name, "parameters": model.parameters},
        people=people and {"includes_start": people.includes_start, "faults": people.faults},
        seconds=comparison.seconds,
        within={comparison.units["dwell"]: comparison.within},
        seed=comparison.seed,
        screen=comparison.screen,
        images={version.name: vars(version.layout) for version in comparison.versions},
    )


def check_page(out: FilePath) -> Path:
    """Return `out` if a report can go there, where its suffix keeps it from replacing an input."""
    return _checked(Path(out), ".html", ".htm")


def check_tables(csv: FilePath) -> list[Path]:
    """The paths of the measures and the differences, which may replace only earlier ones."""
    first = _checked(Path(csv), ".csv")
    paths = [first, first.with_stem(f"{first.stem}-differences")]
    for path in paths:
        check_kind(path, "measures", b"image,source,")
    return paths


def _checked(path: Path, *suffixes: str) -> Path:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write to {path}; name a file that ends in {suffixes[0]}")
    check_outputs(path)
    return path
