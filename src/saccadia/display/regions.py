"""Regions' measures over groups of people, as a plot and as text."""

import math
from itertools import cycle
from typing import TYPE_CHECKING

import polars as pl

from saccadia.display.scores import aligned, cell
from saccadia.display.style import COLOURS, new_figure, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 4
_MOST_PANELS = 24
_MOST_LINES = 60
_PRINTED = {"dwell_ms": 0, "first_look_ms": 0, "fixations": 2}  # and their decimals


def plot_time_course(course: pl.DataFrame) -> "Figure":
    """Draw how attention to regions changes over a trial, with 95% intervals as bands.

    Several groups get a panel for each region. One group gets one panel, with a line for each. Of
    very many regions, those that are looked at most are shown.

    Args:
        course: The rows of `RegionMeasures.time_course`.
    """
    panel, line = ("region", "group") if course["group"].n_unique() > 1 else ("group", "region")
    most = _MOST_PANELS if panel == "region" else 2 * len(COLOURS)
    top = course.group_by("region").agg(pl.sum("mean")).top_k(most, by=["mean", "region"])
    course = course.filter(pl.col("region").is_in(top["region"].implode()))
    panels = course.partition_by(panel, as_dict=True)
    columns = max(1, min(len(panels), _PANELS_ACROSS))
    figure, axes = new_figure(
        max(1, math.ceil(len(panels) / columns)),
        columns,
        panel_inches=(3.4, 2.8) if len(panels) > 2 else (5.0, 3.4),
        squeeze=False,
        sharey=True,
    )
    styles = cycle((colour, dashes) for dashes in ("-", "--") for colour in COLOURS)
    looks = dict(zip(course[line].unique(maintain_order=True), styles, strict=False))
    half_bin = course.select(pl.col("bin_ms").unique().sort().diff().min() / 2).item() or 0
    lines = {}
    for ax, ((title,), rows) in zip(axes.flat, panels.items(), strict=False):
        for (label,), some in rows.partition_by(line, as_dict=True).items():
            middle, (colour, dashes) = some["bin_ms"] + half_bin, looks[label]
            ax.fill_between(
                middle, some["low"], some["high"], color=colour, alpha=0.15, linewidth=0
            )
            (lines[label],) = ax.plot(middle, some["mean"], dashes, color=colour)
        ax.set(xlabel="Time (ms)", title=plain(str(title)) if panel == "region" else "")
    for ax in axes[:, 0]:
        ax.set(ylabel="Proportion of time", ylim=(0, min(1.0, ax.get_ylim()[1])))
    for ax in axes.flat[len(panels) :]:
        ax.set_visible(False)
    names = [plain(str(label)) for label in lines]
    figure.legend(lines.values(), names, loc="outside upper center", ncols=4, frameon=False)
    return figure


def text_groups(groups: pl.DataFrame, differences: pl.DataFrame) -> str:
    """The main measures of each region's groups, and their differences, as a table."""
    gaps = differences.with_columns(group=pl.format("{} − {}", "group", "minus"))
    both = pl.concat([groups, gaps.select(groups.columns)])
    rows = {
        (str(region), str(group)): {row["measure"]: row for row in some.iter_rows(named=True)}
        for (region,), of_region in both.partition_by("region", as_dict=True).items()
        for (group,), some in of_region.partition_by("group", as_dict=True).items()
    }
    shown = dict(list(rows.items())[:_MOST_LINES])
    columns = [
        ["Region", *(region for region, _ in shown)],
        ["Group", *(group for _, group in shown)],
        ["People", *(str(row["fixations"]["people"]) for row in shown.values())],
        *(
            [measure, *(cell(row.get(measure), decimals) for row in shown.values())]
            for measure, decimals in _PRINTED.items()
            if measure in groups["measure"]
        ),
    ]
    printable = [["".join(filter(str.isprintable, text)) for text in each] for each in columns]
    rest = f" {len(rows) - len(shown):,} more rows are in the files." * (len(rows) > len(shown))
    return f"{aligned(printable)}\nMeans over people, with 95% intervals.{rest}"
