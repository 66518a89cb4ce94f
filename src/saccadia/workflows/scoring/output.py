"""An evaluation's files."""

from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from saccadia.analysis.scoring.columns import TABLES
from saccadia.analysis.scoring.evaluation import GROUPED, Evaluation
from saccadia.data import csv_text, write_csv
from saccadia.display.scores import plot_distributions, plot_scores
from saccadia.display.style import save_figure
from saccadia.errors import check_choice
from saccadia.files import RECORD, atomic, digest_of, discard

PLOT_FORMATS = "png", "pdf", "svg"
PER_FIXATION, GROUP_DIFFERENCES = "per_fixation.csv", "group_differences.csv"


def output_names(plots: Collection[str], *, has_groups: bool) -> list[str]:
    """The files of an evaluation whose plots have these formats."""
    formats = [check_choice("format in plots", each, PLOT_FORMATS) for each in plots]
    return [
        *(RECORD, PER_FIXATION, *[GROUP_DIFFERENCES] * has_groups),
        *(f"{name}.csv" for name in GROUPED),
        *(f"{name}.{suffix}" for name in (*TABLES, "distributions") for suffix in formats),
    ]


def write_evaluation(evaluation: Evaluation, out: Path, plots: Collection[str]) -> None:
    """Write all but the record and `PER_FIXATION`. What showed other scores is deleted."""
    summary = out / "summary.csv"
    earlier = summary.is_file() and digest_of(summary)
    for name in GROUPED:
        write_csv(getattr(evaluation, name), out / f"{name}.csv")
    if digest_of(summary) != earlier:
        for name in output_names(PLOT_FORMATS, has_groups=True):
            if name == GROUP_DIFFERENCES or name.endswith(PLOT_FORMATS):
                discard(out / name)
    if evaluation.by is not None:
        write_csv(evaluation.group_differences, out / GROUP_DIFFERENCES)
    for table in evaluation.summary["table"].unique() if plots else ():
        figure = plot_scores(evaluation, table)
        for suffix in plots:
            save_figure(figure, out / f"{table}.{suffix}")
    if plots and not evaluation.distributions.is_empty():
        figure = plot_distributions(evaluation)
        for suffix in plots:
            save_figure(figure, out / f"distributions.{suffix}")


def write_fixation_scores(parts: Iterator[pl.DataFrame], out: Path) -> None:
    """Write `PER_FIXATION`, holding one part of it at a time."""
    with atomic(out / PER_FIXATION, keep_suffix=False) as partial, partial.open("wb") as file:
        for number, part in enumerate(parts):
            file.write(csv_text(part, header=number == 0).encode())
