"""The counterparts of the seven figures of Raj et al. 2005."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from saccadia.analysis.raj2005.experiments import CEM, COMPARED, MEASURES, ratio, relative
from saccadia.analysis.raj2005.statistics import (
    CONTRAST_BIN,
    ECCENTRICITIES_DEG,
    ContrastStatistics,
    skewed_gaussian,
)
from saccadia.display.pictures import draw_scanpath
from saccadia.display.style import COLOURS, new_figure, plain
from saccadia.images import Pixels, size_of, to_picture
from saccadia.models.raj2005 import Raj2005
from saccadia.scanpath import Scanpath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUMMARIES = {"mode": "Mode of true contrast", "spread": "Mean standard deviation"}


def contrast_distributions(statistics: ContrastStatistics) -> "Figure":
    """Fig. 1."""
    figure, panel = new_figure(panel_inches=(5.5, 3.8))
    edges = np.geomspace(CONTRAST_BIN / 2, 2, 50)
    rows = zip((0, *ECCENTRICITIES_DEG), statistics.contrasts, (COLOURS[6], *COLOURS), strict=False)
    for eccentricity, contrasts, colour in rows:
        shares = np.histogram(contrasts, edges)[0] / len(contrasts)
        panel.plot(np.sqrt(edges[:-1] * edges[1:]), shares, color=colour, label=f"{eccentricity}°")
    panel.set(xscale="log", xlabel="Local RMS contrast", ylabel="Share of patches")
    panel.legend(title="Eccentricity", frameon=False)
    return figure


def conditional_distributions(statistics: ContrastStatistics) -> "Figure":
    """Fig. 2, for three seen contrasts from the range that every eccentricity has."""
    figure, panels = new_figure(len(ECCENTRICITIES_DEG), 3, panel_inches=(3, 1.8), sharex="col")
    highest = min(fits[-1].seen_contrast for fits in statistics.conditionals.values())
    for row, fits in zip(panels, statistics.conditionals.values(), strict=True):
        for panel, share in zip(row, (0.25, 0.5, 0.75), strict=True):
            fit = fits[np.argmin([abs(each.seen_contrast - share * highest) for each in fits])]
            x = np.linspace(fit.true_contrast[0], fit.true_contrast[-1], 200)
            panel.plot(fit.true_contrast, fit.density, ".", markersize=4)
            panel.plot(x, skewed_gaussian(x, fit.mode, fit.sigma_low, fit.sigma_high), linewidth=1)
            label = f"{fit.seen_contrast:g} seen at {fit.eccentricity_deg:g}°"
            panel.set_title(label, fontsize=9)
    figure.supxlabel("True contrast")
    figure.supylabel("Probability density")
    return figure


def modes_and_spreads(statistics: ContrastStatistics) -> "Figure":
    """Fig. 3."""
    figure, panels = new_figure(1, 2)
    for panel, (measure, title) in zip(panels, _SUMMARIES.items(), strict=True):
        rows = zip(
            statistics.conditionals.items(), statistics.lines(measure), COLOURS, strict=False
        )
        for (eccentricity, fits), line, colour in rows:
            seen = [fit.seen_contrast for fit in fits]
            values = [getattr(fit, measure) for fit in fits]
            panel.plot(seen, values, ".", color=colour, label=f"{eccentricity:g}°")
            panel.plot([0, seen[-1]], [0, line.slope * seen[-1]], color=colour, linewidth=1)
        panel.set(xlabel="Seen contrast", ylabel=title)
    panels[0].legend(title="Eccentricity", frameon=False)
    return figure


def slopes(statistics: ContrastStatistics) -> "Figure":
    """Fig. 4."""
    figure, panels = new_figure(1, 2)
    ends = np.array([0, ECCENTRICITIES_DEG[-1]])
    fits = (statistics.from_modes, 1), (statistics.from_spreads, 0)
    for panel, measure, (fit, intercept) in zip(panels, _SUMMARIES, fits, strict=True):
        panel.plot(ECCENTRICITIES_DEG, [line.slope for line in statistics.lines(measure)], "o")
        ours = f"k = {fit.slope:.3f}, R² = {fit.r_squared:.3f}"
        panel.plot(ends, intercept + fit.slope * ends, color=COLOURS[0], label=ours)
        paper = f"the paper's k = {Raj2005.k}"
        panel.plot(ends, intercept + Raj2005.k * ends, "--", color=COLOURS[7], label=paper)
        panel.set(xlabel="Eccentricity (°)", ylabel=f"Slope of the {measure}")
        panel.legend(frameon=False)
    return figure


def thumbnails(images: Mapping[str, Pixels]) -> "Figure":
    """Fig. 5."""
    columns = math.ceil(math.sqrt(len(images)))
    rows = math.ceil(len(images) / columns)
    figure, panels = new_figure(rows, columns, panel_inches=(1.6, 1.75), squeeze=False)
    for panel in panels.flat:
        panel.set_axis_off()
    for panel, (name, pixels) in zip(panels.flat, images.items(), strict=False):
        picture = to_picture(pixels)
        picture.thumbnail((256, 256))
        panel.imshow(picture)
        panel.set_title(plain(name), fontsize=8)
    return figure


def examples(images: Mapping[str, Pixels], steps: pl.DataFrame) -> "Figure":
    """Fig. 6."""
    figure, panels = new_figure(len(images), 2, panel_inches=(4, 3.6), squeeze=False)
    for (left, right), (name, pixels) in zip(panels, images.items(), strict=True):
        own = steps.filter(image=name, strategy=CEM)
        shrink = min(1, 600 / max(size_of(pixels)))
        size = [math.ceil(side * shrink) for side in size_of(pixels)]
        path = Scanpath(own["x"] * shrink, own["y"] * shrink)
        left.imshow(draw_scanpath(to_picture(pixels, (size[0], size[1])), path))
        left.set_title(plain(name), fontsize=10)
        left.set_axis_off()
        _plot_course(right, own, "entropy")
    return figure


def performance(steps: pl.DataFrame) -> "Figure":
    """Fig. 7."""
    figure, panels = new_figure(2, 2)
    for (left, right), (measure, title) in zip(panels, MEASURES.items(), strict=True):
        _plot_course(left, steps.filter(strategy=CEM), measure)
        later = steps.filter(pl.col("fixation") > 1)
        for strategy, colour in zip(COMPARED, COLOURS, strict=False):
            chosen = pl.col("strategy") == strategy
            own = _by_fixation(later, pl.when(chosen).then(ratio(measure)))
            right.plot(*own, "o-", color=colour, markersize=4, label=strategy)
            if strategy != CEM:
                along = _by_fixation(later, pl.when(chosen).then(ratio(measure, along_cem=True)))
                right.plot(*along, ":", color=colour)
        right.set(xlabel="Fixation", ylabel=f"Optimal / obtained {title}")
    panels[0, 1].plot([], ":", color=COLOURS[7], label=f"optimum on {CEM}'s path")
    panels[0, 1].legend(frameon=False, fontsize=8)
    return figure


def _plot_course(panel: Any, steps: pl.DataFrame, measure: str) -> None:
    columns = {"obtained": (measure, "o-"), "optimal": (f"optimal_{measure}", "^")}
    if measure == "entropy":
        columns["predicted"] = "predicted_entropy", "x"
    for label, (column, marks) in columns.items():
        course = _by_fixation(steps, relative(column, measure))
        panel.plot(*course, marks, fillstyle="none", linewidth=1, label=label)
    panel.set(xlabel="Fixation", ylabel=f"Relative {MEASURES[measure]}")
    panel.legend(frameon=False)


def _by_fixation(steps: pl.DataFrame, value: pl.Expr) -> pl.DataFrame:
    """Two columns: the fixation's number and the mean of `value`."""
    return (
        steps.with_columns(value=value).group_by("fixation").agg(pl.mean("value")).sort("fixation")
    )
