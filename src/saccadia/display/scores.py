"""An evaluation as tables for a terminal or a notebook, and as plots."""

import math
from collections.abc import Iterator, Sequence
from html import escape
from itertools import cycle, product
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from saccadia.analysis.scoring.columns import TABLES
from saccadia.analysis.scoring.evaluation import Evaluation
from saccadia.analysis.scoring.image import CENTRE_BIAS, CHANCE, HUMAN
from saccadia.display.style import COLOURS, new_figure, plain
from saccadia.errors import check_choice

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
_MARKERS = "os^DvPX*"


def looks(labels: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Each row's colour and line: the references in grey, the models in colour."""
    models = [label for label in labels if label not in _REFERENCE_LOOKS]
    styles = cycle((colour, line) for line in ("-", "-.") for colour in COLOURS[:6])
    chosen = zip(models, styles, strict=False)
    return _REFERENCE_LOOKS | {label: {"color": c, "linestyle": s} for label, (c, s) in chosen}


def text_tables(evaluation: Evaluation, width: int = 100) -> str:
    """Each table with its intervals, then the first model's paired difference from each other one.

    A lone model is compared with the centre bias. Columns wrap to fit `width`.
    """
    blocks = [
        block for table in _tables(evaluation) for block in _wrapped(table[0], table[1:], width)
    ]
    return "\n\n".join([*blocks, "\n".join(_notes(evaluation))])


def html_tables(evaluation: Evaluation) -> str:
    """What `text_tables` says, for a notebook."""

    def line(label: str, *cells: str, tag: str = "td") -> str:
        texts = (f"<{tag}>{escape(each).replace(' [', '<br>[')}</{tag}>" for each in cells)
        return f'<tr><th style="text-align:left">{escape(label)}</th>{"".join(texts)}</tr>'

    parts = []
    for table in _tables(evaluation):
        heading, *rows = (row for row in zip(*table, strict=True) if any(row[1:]))
        body = "".join(line(*row) for row in rows)
        parts.append(
            f"<table><thead>{line(*heading, tag='th')}</thead><tbody>{body}</tbody></table>"
        )
    parts += (f"<p>{escape(note)}</p>" for note in _notes(evaluation))
    # The classes keep a notebook from reading a label as mathematics.
    style = 'class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto;white-space:nowrap"'
    return f"<div {style}>{''.join(parts)}</div>"


def plot_scores(evaluation: Evaluation, table: str) -> "Figure":
    """A panel for each metric of a table: each row's mean and interval, with a marker per group.

    Args:
        evaluation: What `evaluate` returned.
        table: The name of one of its tables, such as "likelihood".
    """
    check_choice("table", table, dict.fromkeys(column.table for column in evaluation.columns))
    columns = [column for column in evaluation.columns if column.table == table]
    labels, look, groups = evaluation.models, looks(evaluation.models), _groups(evaluation)
    down = math.ceil(len(columns) / _PANELS_ACROSS)
    across = math.ceil(len(columns) / down)
    margin = 0.08 * min(40, max(map(len, labels))) / across
    inches = 2.3 + margin, 0.8 + (0.12 + 0.14 * len(groups)) * len(labels)
    figure, _ = new_figure(down, across, panel_inches=inches, sharey=True)
    offsets = 0.8 * ((np.arange(len(groups)) + 0.5) / len(groups) - 0.5)
    for panel, column in zip(figure.axes, columns, strict=False):
        for group, offset, marker in zip(groups.values(), offsets, cycle(_MARKERS), strict=False):
            rows = group.summary.filter(
                pl.col("mean").is_finite(), table=table, metric=column.metric
            )
            for label, mean, low, high in rows.select("model", "mean", "low", "high").iter_rows():
                place, colour = labels.index(label) + offset, look[label]["color"]
                panel.plot([low, high], [place, place], color=colour)
                panel.plot(mean, place, marker, color=colour)
                if label == HUMAN:
                    panel.axvline(mean, color="0.8", linewidth=0.8, zorder=0)
        panel.set_title(plain(column.heading), fontsize="medium")
        panel.locator_params(axis="x", nbins=4)
    figure.axes[0].set_yticks(range(len(labels)), [plain(label[-40:]) for label in labels])
    figure.axes[0].set_ylim(len(labels) - 0.5, -0.5)
    for spare in figure.axes[len(columns) :]:
        spare.set_visible(False)
    if evaluation.by:
        marks = (figure.axes[0].plot([], marker, color="0.3")[0] for marker in cycle(_MARKERS))
        keys = dict(zip(map(plain, groups), marks, strict=False))
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle(f"{TABLES[table]}: means and 95% intervals over images")
    return figure


def plot_distributions(evaluation: Evaluation) -> "Figure":
    """Saccade length, direction, return and duration, pooled over images; a row for each group."""
    groups = _groups(evaluation)
    figure, _ = (
        new_figure(len(groups), len(_AXIS_TITLES), sharex="col", sharey="col")
        if evaluation.by
        else new_figure(2, 2)
    )
    look, lines = looks(evaluation.models), {}
    panels = zip(figure.axes, product(groups.items(), _AXIS_TITLES.items()), strict=True)
    for panel, ((name, group), (statistic, title)) in panels:
        bins = group.distributions.filter(pl.col("high") != 0.5, statistic=statistic)
        for (label,), rows in bins.group_by("model", maintain_order=True):
            edges = np.append(rows["low"], rows["high"][-1])
            lines[label] = panel.stairs(
                rows["share"], edges, baseline=None, **look[str(label)], linewidth=1.4
            )
        panel.set(xlabel=title, ylabel="Share", title=plain(name))
    for panel in figure.axes:
        panel.set_ylim(bottom=0)
    figure.axes[1].set_xticks(range(0, 360, 90))
    names = [plain(str(label)[-40:]) for label in lines]
    figure.legend(lines.values(), names, loc="outside upper center", ncols=4, frameon=False)
    return figure


def _groups(evaluation: Evaluation) -> dict[str, Evaluation]:
    """Each group under its heading, or the whole under none."""
    groups = {f"{evaluation.by} = {name}": evaluation.group(name) for name in evaluation.groups}
    return groups or {"": evaluation}


def _tables(evaluation: Evaluation) -> Iterator[list[list[str]]]:
    """Each table as columns of cells, of which the first holds its title and the rows' labels."""
    sections = {name: _rows(group) for name, group in _groups(evaluation).items()}
    for first, other in product(evaluation.groups[:1], evaluation.groups[1:]):
        gaps = evaluation.group_differences.filter(group=first, minus=other)
        rows = {label: _by_metric(gaps.filter(model=label)) for label in evaluation.models}
        sections[f"{first} − {other}"] = rows
    for (table, title), (name, rows) in product(TABLES.items(), sections.items()):
        columns = [
            [column.heading, *(cell(row.get(column[:2]), column.decimals) for row in rows.values())]
            for column in evaluation.columns
            if column.table == table and any(column[:2] in row for row in rows.values())
        ]
        if columns:
            yield [[f"{title}, {name}" if name else title, *rows], *columns]


def _rows(evaluation: Evaluation) -> dict[str, dict[tuple[str, str], dict[str, Any]]]:
    rows = {
        label: _by_metric(evaluation.summary.filter(model=label)) for label in evaluation.models
    }
    labels = [label for label in rows if label not in _REFERENCE_LOOKS]
    for first, other in product(labels[:1], labels[1:] or [CENTRE_BIAS]):
        gaps = evaluation.differences.filter(model=first, minus=other)
        rows[f"{first} − {other}"] = _by_metric(gaps)
    return rows


def _notes(evaluation: Evaluation) -> Iterator[str]:
    yield "Means over images, with 95% bootstrap intervals. ↑ or ↓ marks the better direction."
    if len(gaps := evaluation.group_differences):
        paired, people = gaps["paired"], gaps["people"]
        kind = (
            "paired"
            if (paired == people).all()
            else "partly paired"
            if paired.max()
            else "unpaired"
        )
        yield f"Differences between groups are {kind}, and their means and intervals count people."
    if evaluation.summary["undefined_pairs"].sum():
        yield "* leaves out undefined pairs of scanpaths, which summary.csv counts."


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
