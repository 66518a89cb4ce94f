"""Regions' measures as files."""

from collections.abc import Callable, Mapping
from pathlib import Path

import polars as pl

from saccadia.analysis.trials import RegionMeasures
from saccadia.data import write_csv
from saccadia.files import FilePath, check_suffix, claim, record_of, write_record


def result_files(
    out: FilePath, *, has_groups: bool, has_bins: bool, has_transitions: bool
) -> dict[str, Path]:
    """Where `write_measures` puts each thing: `out` itself, and beside it under longer names."""
    path = check_suffix(out, ".csv")
    parts = ["groups", "differences"] * has_groups + ["transitions"] * has_transitions
    files = {part: path.with_stem(f"{path.stem}-{part}") for part in parts + ["bins"] * has_bins}
    figure = {"figure": files["bins"].with_suffix(".png")} if has_bins else {}
    return {"trials": path, **files, **figure, "record": record_of(path)}


def write_measures(
    measures: RegionMeasures,
    out: FilePath,
    *,
    by: str | None = None,
    bin_ms: float | None = None,
    transitions: bool = False,
    settings: Mapping[str, object] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write a row for each trial and region, and return the files written.

    Args:
        measures: What `measure_regions` returned.
        out: The CSV file to write.
        by: A column, whose groups' means and differences go beside it.
        bin_ms: The milliseconds in each bin of a time course, which goes beside it with a figure.
        transitions: Whether the moves between regions go beside it.
        settings: What else the record of the run should say.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    files = result_files(
        out, has_groups=by is not None, has_bins=bin_ms is not None, has_transitions=transitions
    )
    makers: dict[str, Callable[[], pl.DataFrame]] = {
        "groups": lambda: measures.groups(by),
        "differences": lambda: measures.differences(by),
        "bins": lambda: measures.bins(bin_ms or 0),
        "transitions": measures.transitions,
        "trials": lambda: measures.trials,
    }
    with claim(*files.values(), overwrite=overwrite):
        tables = {part: make() for part, make in makers.items() if part in files}
        for part, table in tables.items():
            write_csv(table, files[part])
        if bin_ms is not None:
            from saccadia.display.regions import plot_time_course
            from saccadia.display.style import save_figure

            save_figure(plot_time_course(measures.time_course(bin_ms, by)), files["figure"])
        write_record(
            files["record"], **settings or {}, by=by, bin_ms=bin_ms, faults=measures.faults
        )
    return [path for part, path in files.items() if part != "record"]
