"""The experiments of Raj et al. 2005, §2.B.2, and their results beside the paper's."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import polars as pl

from saccadia.analysis.bootstrap import interval
from saccadia.analysis.raj2005.optimum import exhaustive_optimum
from saccadia.analysis.raj2005.statistics import ContrastStatistics, central_crop
from saccadia.images import ImageLike
from saccadia.models.chance import Tile, Uniform
from saccadia.models.raj2005 import Raj2005
from saccadia.progress import track

CROP_DEG = 1024 / 60
CEM, NO_OVERLAP = "raj2005", "raj2005 without overlap"
COMPARED = CEM, "tile", "uniform"
MEASURES = {"entropy": "entropy", "mse": "MSE"}
_PAPER_MSE_RATIO = {CEM: "0.90", "tile": "0.72", "uniform": "0.59"}
_PAPER_ENTROPY_RATIO = {CEM: "about 1", "tile": "below raj2005", "uniform": "below tile"}


def compare_strategies(
    images: Mapping[str, ImageLike], ppd: float | None, model: Raj2005, *, repeats: int, seed: int
) -> pl.DataFrame:
    """A row per image, strategy, repeat and fixation, with the totals obtained and optimal."""
    steps = track(images.items(), "Trying every fixation")
    return pl.concat(
        _compare_on(name, image, ppd, model, repeats, seed) for name, image in steps
    ).fill_nan(None)


def _compare_on(
    name: str, image: ImageLike, ppd: float | None, model: Raj2005, repeats: int, seed: int
) -> pl.DataFrame:
    crop, ppd = central_crop(image, ppd, CROP_DEG)
    viewing = model.view(crop, ppd)
    (path,) = viewing.simulate(viewers=1)
    for point in path.xy:
        viewing.fixate(*point)
    own_seed = int(np.random.default_rng([seed, *name.encode(errors="replace")]).integers(2**63))
    strategies = {
        CEM: [path],
        NO_OVERLAP: dataclasses.replace(model, overlap=False).simulate(crop, ppd, viewers=1),
        "tile": Tile().simulate(crop, ppd, viewers=repeats, seed=own_seed),
        "uniform": Uniform().simulate(crop, ppd, viewers=repeats, seed=own_seed),
    }
    runs = [(strategy, *run) for strategy, paths in strategies.items() for run in enumerate(paths)]
    frame = pl.concat(
        pl.DataFrame(
            {
                "image": name,
                "strategy": strategy,
                "repeat": repeat,
                "fixation": np.arange(len(path)) + 1,
                "x": path.x,
                "y": path.y,
                "saccade_deg": np.append(np.nan, path.saccade_px / ppd),
                "predicted_entropy": viewing.predicted_bits if strategy == CEM else np.nan,
            }
        )
        for strategy, repeat, path in runs
    )
    for measure in MEASURES:
        optima = exhaustive_optimum(viewing, [path for *_, path in runs], measure)
        frame = frame.with_columns(
            pl.Series(measure, np.concatenate([each.obtained for each in optima])),
            pl.Series(f"optimal_{measure}", np.concatenate([each.optimal for each in optima])),
        )
    return frame


def ratio(measure: str, *, along_cem: bool = False) -> pl.Expr:
    """Optimal / obtained, where the optimum follows the strategy's own path or that of raj2005."""
    optimal = pl.col(f"optimal_{measure}")
    if along_cem:
        optimal = optimal.filter(pl.col("strategy") == CEM).first().over("image", "fixation")
    return (optimal / pl.col(measure)).fill_nan(1)  # a flat image leaves nothing to improve


def relative(column: str, measure: str) -> pl.Expr:
    """A total as a share of the `measure` after the first fixation."""
    return (pl.col(column) / pl.col(measure).first().over("image")).fill_nan(None)


def summary(
    steps: pl.DataFrame, statistics: ContrastStatistics, other_patches: list[ContrastStatistics]
) -> pl.DataFrame:
    """The paper's figures beside ours; `low` and `high` bound a 95% interval over images."""
    rows: list[tuple[str, str, float, float | None, float | None]] = []

    def add(quantity: str, paper: str, value: float) -> None:
        rows.append((quantity, paper, value, None, None))

    def add_mean(quantity: str, paper: str, strategy: str, value: pl.Expr) -> None:
        later = steps.with_columns(value=value).filter(pl.col("fixation") > 1, strategy=strategy)
        means = later.group_by("image", maintain_order=True).agg(pl.mean("value"))["value"]
        rows.append((quantity, paper, *interval(means.to_numpy())))

    for source, line in ("modes", statistics.from_modes), ("spreads", statistics.from_spreads):
        add(f"k from the {source}", "0.105", line.slope)
        add(f"R² of k from the {source}", "", line.r_squared)
    for each in sorted([statistics, *other_patches], key=lambda each: -each.patch_deg):
        paper = "0.105" if each is statistics else "rises as patches shrink"
        add(f"k from both, {each.patch_deg:.2f}° patches", paper, each.k)

    for measure, claims in ("entropy", _PAPER_ENTROPY_RATIO), ("mse", _PAPER_MSE_RATIO):
        title = f"Optimal / obtained {MEASURES[measure]}"
        add_mean(f"{title}: {CEM}", claims[CEM], CEM, ratio(measure))
        add_mean(f"{title}: {NO_OVERLAP}", "as with overlap", NO_OVERLAP, ratio(measure))
        for optimum, along_cem in ("its own path", False), (f"{CEM}'s path", True):
            for strategy in COMPARED[1:]:
                value = ratio(measure, along_cem=along_cem)
                add_mean(f"{title}: {strategy}, on {optimum}", claims[strategy], strategy, value)

    predicted = (pl.col("predicted_entropy") / pl.col("entropy")).fill_nan(1)
    add_mean("Predicted / observed entropy", "about 1", CEM, predicted)
    add_mean("Saccade length, mean (°)", "8.9", CEM, pl.col("saccade_deg"))
    lengths = steps.filter(strategy=CEM)["saccade_deg"].drop_nulls().to_numpy()
    add("Saccade length, standard deviation (°)", "2.5", float(lengths.std(ddof=1)))
    names = ["quantity", "paper", "ours", "low", "high"]
    table = pl.DataFrame(rows, schema=names, orient="row").fill_nan(None)
    return table.with_columns(pl.col("ours", "low", "high").round(4))
