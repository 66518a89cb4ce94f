"""Counterparts of the figures and the table in Wang et al. (2011), from `gather`'s results."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from PIL import Image

from saccadia.analysis.scoring.image import CENTRE_BIAS, HUMAN, REFERENCES
from saccadia.analysis.wang2011 import PAPER_ROC_AREAS, RIVALS, WANG, WINDOW_DEG, WINDOWS
from saccadia.display.scores import aligned, cell, looks
from saccadia.display.style import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS = WANG, *RIVALS, *REFERENCES
_LOOKS = looks(_ROWS)
_DISTANCES = {
    "hausdorff_deg": "Hausdorff distance, °",
    "mean_minimal_deg": "Mean minimal distance, °",
}
_FORGETTING = "Forgetting factor ε"


def plot_pictures(columns: Mapping[str, Sequence[Image.Image]]) -> "Figure":
    """Figs. 3, 5 and 7: titled columns of pictures, a row per image."""
    first = next(iter(columns.values()))
    shapes = [min(picture.height / picture.width, 1.5) for picture in first]
    inches = 3.4, 3.4 * float(np.mean(shapes)) + 0.3 / len(first)
    figure, axes = new_figure(
        len(first), len(columns), panel_inches=inches, height_ratios=shapes, squeeze=False
    )
    for panels, (title, pictures) in zip(axes.T, columns.items(), strict=True):
        panels[0].set_title(title)
        for panel, picture in zip(panels, pictures, strict=True):
            panel.imshow(picture)
            panel.set_axis_off()
    return figure


def plot_amplitudes(results: pl.DataFrame) -> "Figure":
    """Fig. 4."""
    figure, panel = new_figure(panel_inches=(5.5, 3.5))
    for model in HUMAN, WANG:
        rows = results.filter(model=model, measure="amplitude_share")
        within = results.filter(model=model, measure="within_window")["mean"][0] or 0
        label = f"{model}: {within:.1%} within {WINDOW_DEG:g}°"
        panel.stairs(
            rows["mean"], range(len(rows) + 1), label=label, linewidth=1.4, **_LOOKS[model]
        )
    panel.axvline(WINDOW_DEG, color="0.8", linewidth=0.8)
    panel.set(xlabel="Saccade length, °", ylabel="Share of saccades")
    panel.legend(frameon=False)
    return figure


def plot_distances(results: pl.DataFrame) -> "Figure":
    """Fig. 6."""
    figure, panels = new_figure(1, 2, panel_inches=(4.2, 3.6))
    for panel, (measure, title) in zip(panels, _DISTANCES.items(), strict=True):
        for model in _ROWS:
            rows = results.filter(model=model, measure=measure)
            _band(panel, rows["x"], rows, model, **_LOOKS[model])
        panel.set(xlabel="Fixations in a window, k", ylabel=title, xticks=WINDOWS, ylim=(0, None))
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=6, frameon=False, columnspacing=1)
    return figure


def plot_roc(results: pl.DataFrame) -> "Figure":
    """Fig. 8."""
    figure, panel = new_figure(panel_inches=(5.2, 4.8))
    for (model, measure), rows in results.group_by("model", "measure", maintain_order=True):
        if measure in ("roc_fixations", "roc_saliency"):
            is_map = measure == "roc_saliency"
            look = _LOOKS[str(model)] | ({"linestyle": "--"} if is_map else {})
            panel.plot(
                rows["x"],
                rows["mean"],
                label=f"{model}, {'map' if is_map else 'fixations'}",
                **look,
            )
    panel.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)
    panel.set(xlabel="False-alarm rate", ylabel="Hit rate", xlim=(0, 1), ylim=(0, 1))
    panel.legend(frameon=False, loc="lower right")
    return figure


def plot_sweep_by_window(sweep: pl.DataFrame) -> "Figure":
    """Fig. 9."""
    figure, panel = new_figure(panel_inches=(5.5, 3.5))
    for k in WINDOWS:
        rows = sweep.filter(measure="mean_minimal_deg", x=k)
        panel.plot(rows["forgetting"], rows["mean"], "o-", markersize=4, label=f"k = {k}")
    panel.set(xlabel=_FORGETTING, ylabel=_DISTANCES["mean_minimal_deg"])
    figure.legend(loc="outside upper center", ncols=len(WINDOWS), frameon=False)
    return figure


def plot_sweep(sweep: pl.DataFrame, results: pl.DataFrame) -> "Figure":
    """Fig. 10, beside the returns that §3.4 describes."""
    titles = {
        "average_mean_minimal_deg": "Mean minimal distance over k, °",
        "places": "Distinct places fixated",
        "returns": "Share of saccades that return",
    }
    figure, panels = new_figure(1, 3, panel_inches=(3.6, 3.2))
    for panel, (measure, title) in zip(panels, titles.items(), strict=True):
        rows = sweep.filter(measure=measure)
        _band(panel, rows["forgetting"], rows, WANG, **_LOOKS[WANG])
        if (people := results.filter(model=HUMAN, measure=measure)["mean"][0]) is not None:
            panel.axhline(people, label=HUMAN, linewidth=1, **_LOOKS[HUMAN])
        panel.set(xlabel=_FORGETTING, ylabel=title, ylim=(0, None))
    panels[0].legend(frameon=False, loc="lower right")
    return figure


def text_results(results: pl.DataFrame, sweep: pl.DataFrame) -> str:
    """Table 1, Fig. 6 averaged over k, and the sweep, as terminal tables."""

    def column(title: str, rows: pl.DataFrame, models: Sequence[str], decimals: int) -> list[str]:
        by_model = {row["model"]: row for row in rows.iter_rows(named=True)}
        return [title, *(cell(by_model.get(model), decimals) for model in models)]

    def of(measure: str, *, paired: bool = False) -> pl.DataFrame:
        rows = results.filter(measure=measure)
        gaps = rows.select("model", mean="difference", low="difference_low", high="difference_high")
        return gaps.filter(pl.col("model") != WANG) if paired else rows

    mapped, swept = [*RIVALS, WANG, CENTRE_BIAS], sweep.unique("model", maintain_order=True)
    minimal, variants = "average_mean_minimal_deg", swept["model"].to_list()
    tables = [
        [
            ["ROC area", *mapped],
            ["Paper", *(str(PAPER_ROC_AREAS.get(model, "")) for model in mapped)],
            column("Density of its fixations", of("roc_area_fixations"), mapped, 3),
            column("Its own saliency map", of("roc_area_saliency"), mapped, 3),
        ],
        [
            ["Mean over k, °", *_ROWS],
            column("Mean minimal", of(minimal), _ROWS, 2),
            column(f"Less {WANG}", of(minimal, paired=True), _ROWS, 2),
            column("Hausdorff", of("average_hausdorff_deg"), _ROWS, 2),
            column(f"Less {WANG}", of("average_hausdorff_deg", paired=True), _ROWS, 2),
        ],
        [
            ["Forgetting", *(f"{value:g}" for value in swept["forgetting"]), HUMAN],
            column("Mean minimal, °", of(minimal), [*variants, HUMAN], 2),
            column(f"Less {WANG}", of(minimal, paired=True), [*variants, HUMAN], 2),
            column("Distinct places", of("places"), [*variants, HUMAN], 1),
            column("Returns", of("returns"), [*variants, HUMAN], 2),
        ],
    ]
    return "\n\n".join(map(aligned, tables))


def _band(panel: Any, x: pl.Series, rows: pl.DataFrame, label: str, **look: str) -> None:
    """A line of means in the band of their intervals."""
    mean, low, high = rows.select("mean", "low", "high").to_numpy().T
    panel.plot(x, mean, marker="o", markersize=3, label=label, **look)
    panel.fill_between(x, low, high, color=look["color"], alpha=0.15, linewidth=0)
