"""An evaluation as terminal tables and as plots."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from saccadia.analysis.scoring.columns import TABLES
from saccadia.analysis.scoring.image import CENTRE_BIAS, CHANCE, HUMAN
from saccadia.analysis.scoring.summary import Evaluation
from saccadia.display.style import COLOURS, new_figure, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_REFERENCE_LOOKS = {
    CHANCE: {"color": "#999999", "linestyle": ":"},
    CENTRE_BIAS: {"color": "#777777", "linestyle": "--"},
    HUMAN: {"color": "black", "linestyle": "-"},
}
_AXIS_TITLES = {
    "amplitude_deg": "Saccade length, °",
    "direction_deg": "Direction, ° (0 is right, 90 is up)",
    "return_lag": "Fixations since the place was last fixated",
    "duration_ms": "Fixation duration, ms",
}
_PANELS_ACROSS = 4


def looks(labels: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Each row's colour and line: the references in grey, the models in colour."""
    models = [label for label in labels if label not in _REFERENCE_LOOKS]
    styles = cycle((colour, line) for line in ("-", "-.") for colour in COLOURS[:6])
    chosen = zip(models, styles, strict=False)
    return _REFERENCE_LOOKS | {label: {"color": c, "linestyle": s} for label, (c, s) in chosen}


def text_tables(evaluation: Evaluation, width: int = 100) -> str:
    """Each table with its intervals, then each model's paired difference from the first one.

    A lone model is compared with the centre bias. Columns wrap to fit `width`.
    """
    labels = [label for label in evaluation.models if label not in _REFERENCE_LOOKS]
    rows: dict[str, dict[tuple[str, str], dict[str, Any]]] = {
        label: _by_metric(evaluation.summary.filter(model=label)) for label in evaluation.models
    }
    for other in labels[1:]:
        gaps = evaluation.differences.filter(model=labels[0], minus=other)
        flipped = gaps.with_columns(mean=-pl.col("mean"), low=-pl.col("high"), high=-pl.col("low"))
        rows[f"{other} − {labels[0]}"] = _by_metric(flipped)
    if len(labels) == 1:
        gaps = evaluation.differences.filter(minus=CENTRE_BIAS)
        rows[f"{labels[0]} − {CENTRE_BIAS}"] = _by_metric(gaps)
    blocks = []
    for table, title in TABLES.items():
        columns = [
            [column.heading, *(cell(row.get(column[:2]), column.decimals) for row in rows.values())]
            for column in evaluation.columns
            if column.table == table
        ]
        blocks += _wrapped([title, *rows], columns, width)
    notes = ["Means over images, with 95% bootstrap intervals. ↑ or ↓ marks the better direction."]
    if evaluation.summary["undefined_pairs"].sum():
        notes.append("* leaves out undefined pairs of scanpaths, which summary.csv counts.")
    return "\n\n".join([*blocks, "\n".join(notes)])


def plot_scores(evaluation: Evaluation, table: str) -> "Figure":
    """A panel per metric of one table: each row's mean and interval."""
    columns = [column for column in evaluation.columns if column.table == table]
    labels, look = evaluation.models, looks(evaluation.models)
    down = math.ceil(len(columns) / _PANELS_ACROSS)
    across = math.ceil(len(columns) / down)
    margin = 0.08 * min(40, max(map(len, labels))) / across
    inches = 2.3 + margin, 0.8 + 0.26 * len(labels)
    figure, _ = new_figure(down, across, panel_inches=inches, sharey=True)
    for panel, column in zip(figure.axes, columns, strict=False):
        rows = evaluation.summary.filter(
            pl.col("mean").is_finite(), table=table, metric=column.metric
        )
        for label, mean, low, high in rows.select("model", "mean", "low", "high").iter_rows():
            place, colour = labels.index(label), look[label]["color"]
            panel.plot([low, high], [place, place], color=colour)
            panel.plot(mean, place, "o", color=colour)
            if label == HUMAN:
                panel.axvline(mean, color="0.8", linewidth=0.8, zorder=0)
        panel.set_title(column.heading, fontsize="medium")
        panel.locator_params(axis="x", nbins=4)
    figure.axes[0].set_yticks(range(len(labels)), [plain(label[-40:]) for label in labels])
    figure.axes[0].set_ylim(len(labels) - 0.5, -0.5)
    for spare in figure.axes[len(columns) :]:
        spare.set_visible(False)
    figure.suptitle(f"{TABLES[table]}: means and 95% intervals over images")
    return figure


def plot_distributions(evaluation: Evaluation) -> "Figure":
    """Saccade length, direction, return and duration, pooled over images."""
    figure, _ = new_figure(2, 2)
    look, lines = looks(evaluation.models), {}
    for panel, (statistic, title) in zip(figure.axes, _AXIS_TITLES.items(), strict=True):
        bins = evaluation.distributions.filter(pl.col("high") != 0.5, statistic=statistic)
        for (label,), rows in bins.group_by("model", maintain_order=True):
            edges = np.append(rows["low"], rows["high"][-1])
            lines[label] = panel.stairs(
                rows["share"], edges, baseline=None, **look[str(label)], linewidth=1.4
            )
        panel.set(xlabel=title, ylabel="Share", ylim=(0, None))
    figure.axes[1].set_xticks(range(0, 360, 90))
    names = [plain(str(label)[-40:]) for label in lines]
    figure.legend(lines.values(), names, loc="outside upper center", ncols=4, frameon=False)
    return figure


def _by_metric(rows: pl.DataFrame) -> dict[tuple[str, str], dict[str, Any]]:
    return {(row["table"], row["metric"]): row for row in rows.iter_rows(named=True)}


def cell(row: dict[str, Any] | None, decimals: int) -> str:
    """A row's mean and interval, starred if it leaves out undefined pairs."""
    if row is None:
        return ""
    mean, low, high = (
        "undefined" if row[key] is None else f"{row[key]:z.{decimals}f}"
        for key in ("mean", "low", "high")
    )
    bounds = "" if row["low"] is None else f" [{low}, {high}]"
    return mean + bounds + "*" * bool(row.get("undefined_pairs"))


def _wrapped(labels: list[str], columns: list[list[str]], width: int) -> list[str]:
    """Blocks of text no wider than `width`, each with the labels and as many columns as fit."""
    labels = ["".join(c if c.isprintable() else "?" for c in label) for label in labels]
    blocks: list[list[list[str]]] = []
    for column in columns:
        if not blocks or sum(max(map(len, each)) + 2 for each in (*blocks[-1], column)) > width + 2:
            blocks.append([labels])
        blocks[-1].append(column)
    return [aligned(block) for block in blocks]


def aligned(columns: list[list[str]]) -> str:
    """Columns of cells as a table under a ruled heading, less the rows that hold only a label."""
    widths = [max(map(len, column)) for column in columns]
    heading, *lines = (
        "  ".join(map(str.ljust, row, widths)).rstrip()
        for row in zip(*columns, strict=True)
        if any(row[1:])
    )
    return "\n".join([heading, "─" * (sum(widths) + 2 * len(widths) - 2), *lines])
