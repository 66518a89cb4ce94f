"""A comparison as files: the report's page, and its numbers as CSV."""

from pathlib import Path

from saccadia.analysis.comparison import Comparison
from saccadia.data import write_csv
from saccadia.display.report import render_report
from saccadia.files import FilePath, check_suffix, claim, record_of, write_bytes, write_record
from saccadia.models.identity import describe_model


def write_report(
    comparison: Comparison, out: FilePath, *, title: str | None = None, overwrite: bool = False
) -> None:
    """Write the report as one self-contained page, which also records how it was made.

    Args:
        comparison: What `compare` returned.
        out: The `.html` file to write.
        title: The page's heading.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    with claim(check_page(out), overwrite=overwrite):
        write_bytes(out, render_report(comparison, title=title).encode(errors="replace"))


def write_tables(comparison: Comparison, csv: FilePath, *, overwrite: bool = False) -> None:
    """Write the measures to `csv`, and beside it the differences and how both were made."""
    measures, differences = check_tables(csv)
    with claim(measures, differences, record_of(measures), overwrite=overwrite):
        write_csv(comparison.measures(), measures)
        write_csv(comparison.differences(), differences)
        model, people = comparison.model, comparison.people
        write_record(
            record_of(measures),
            model=model and {"name": model.name, **describe_model(model)},
            people=people and {"includes_start": people.includes_start, "faults": people.faults},
            seconds=comparison.seconds,
            within={comparison.units["dwell"]: comparison.within},
            seed=comparison.seed,
            screen=comparison.screen,
            images={version.name: vars(version.layout) for version in comparison.versions},
        )


def check_page(out: FilePath) -> Path:
    """Return `out` if it has the suffix of a page."""
    return check_suffix(out, ".html", ".htm")


def check_tables(csv: FilePath) -> list[Path]:
    """The paths of the measures and the differences."""
    first = check_suffix(csv, ".csv")
    return [first, first.with_stem(f"{first.stem}-differences")]
