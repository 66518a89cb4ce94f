"""The experiments in §2.3 and §3 of Wang et al. (2011), on one image and gathered over many."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from saccadia.analysis.bootstrap import defined_mean, estimates
from saccadia.analysis.centre_bias import scored_points
from saccadia.analysis.scoring import saccades
from saccadia.analysis.scoring.image import CENTRE_BIAS, references
from saccadia.analysis.scoring.predictions import FromModel
from saccadia.analysis.scoring.sampled import MAX_HUMAN_SAMPLES, time_delay_values
from saccadia.analysis.scoring.truth import GroundTruth
from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.images import Pixels
from saccadia.metrics.density import fixation_grid
from saccadia.metrics.maps import fixation_ranks
from saccadia.metrics.packed import Packed
from saccadia.metrics.points import pooled
from saccadia.models import load_model
from saccadia.models.wang2011 import Wang2011
from saccadia.scanpath import Scanpath

WANG = "wang2011"
RIVALS = "itti1998", "ser2010"
WINDOWS = 2, 3, 4, 5
DENSITY_DEG = 2.0
WINDOW_DEG = 20.0
FALSE_ALARM_RATES = np.linspace(0, 1, 101)
PAPER_ROC_AREAS = {"itti1998": 0.6706, "ser2010": 0.7081, WANG: 0.7183}


@dataclass(frozen=True)
class ModelGaze:
    """One model's scanpaths on one image, and its maps by kind."""

    paths: list[Scanpath]
    maps: dict[str, Array]


def compared_gazes(model: Wang2011, pixels: Pixels, truth: GroundTruth) -> dict[str, ModelGaze]:
    """The paper's three models, the references and people."""
    gazes = {WANG: _gaze(FromModel(model.view(pixels, truth.ppd)).scanpaths(truth), truth)}
    for name in RIVALS:
        viewing = load_model(name).view(pixels, truth.ppd)
        gazes[name] = _gaze(FromModel(viewing).scanpaths(truth), truth)
        gazes[name].maps["saliency"] = viewing.heatmap_grid()
    for name, reference in references(truth):
        gazes[name] = ModelGaze(reference.scanpaths(truth), {})
    gazes[CENTRE_BIAS].maps["saliency"] = truth.centre_bias.grid
    return gazes


def measure_image(
    model: Wang2011, sweep: Sequence[float], pixels: Pixels, truth: GroundTruth
) -> list[tuple[str, str, float, float]]:
    """Rows of (model, measure, x, value), where x is a window's length, a bin or a rate."""
    gazes = compared_gazes(model, pixels, truth)
    rows = []
    for name, gaze in gazes.items():
        rows += [(name, *row) for row in (*_measures(gaze, truth), *_curves(gaze, truth))]
    for forgetting in sweep:
        gaze = gazes[WANG]
        if forgetting != model.forgetting:
            viewing = replace(model, forgetting=forgetting).view(pixels, truth.ppd)
            gaze = _gaze(FromModel(viewing).scanpaths(truth), truth)
        rows += [(sweep_label(forgetting), *row) for row in _measures(gaze, truth)]
    return rows


def sweep_label(forgetting: float) -> str:
    return f"{WANG}:forgetting={forgetting:g}"


def gather(results: Iterable[tuple[str, list[Any]]], count: int) -> pl.DataFrame:
    """Each measure's mean and interval over images, and its paired difference from wang2011."""
    values: dict[tuple[str, str, float], Array] = {}
    for index, (_, rows) in enumerate(results):
        for model, measure, x, value in rows:
            if (model, measure, x) not in values:
                values[model, measure, x] = np.full(count, np.nan)
            values[model, measure, x][index] = value
    scores = np.array(list(values.values()))
    paired = [(WANG, measure.replace("saliency", "fixations"), x) for _, measure, x in values]
    gaps = scores - [values.get(key, np.full(count, np.nan)) for key in paired]
    differences = pl.DataFrame(estimates(gaps)).select(
        difference="mean", difference_low="low", difference_high="high"
    )
    keys = pl.DataFrame(list(values), {"model": str, "measure": str, "x": float}, orient="row")
    return keys.hstack(pl.DataFrame(estimates(scores))).hstack(differences).fill_nan(None)


def _gaze(paths: list[Scanpath], truth: GroundTruth) -> ModelGaze:
    """§3.3: a model's map is the density of its fixations after the start."""
    points = scored_points(paths) if truth.includes_start else pooled(paths)
    if len(points) == 0 or len(truth.points) == 0:
        raise InputError("the experiments need scanpaths of at least 2 fixations")
    density = fixation_grid(points, truth.size, sigma_px=DENSITY_DEG * truth.ppd)
    return ModelGaze(paths, {"fixations": density})


def _measures(gaze: ModelGaze, truth: GroundTruth) -> Iterable[tuple[str, float, float]]:
    are_people = gaze.paths is truth.people
    packed = Packed(gaze.paths[:MAX_HUMAN_SAMPLES] if are_people else gaze.paths)
    by_window = [time_delay_values(packed, truth, k, are_people=are_people) for k in WINDOWS]
    for measure in by_window[0]:
        means = [defined_mean(values[measure]) for values in by_window]
        yield from ((measure, k, mean) for k, mean in zip(WINDOWS, means, strict=True))
        yield f"average_{measure}", 0, float(np.mean(means))
    samples = saccades.saccade_samples(gaze.paths, truth.ppd)
    radius_px = saccades.SAME_PLACE_DEG * truth.ppd
    places = [1 + (saccades.return_lags(path, radius_px) == 0).sum() for path in gaze.paths]
    values = saccades.saccade_values(samples, gaze.paths)
    yield "places", 0, float(np.mean(places))
    yield "within_window", 0, defined_mean(samples["amplitude_deg"] <= WINDOW_DEG)
    yield from ((name, 0, defined_mean(values[name])) for name in ("amplitude_deg", "returns"))
    for kind, grid in gaze.maps.items():
        yield f"roc_area_{kind}", 0, fixation_ranks(grid, truth.points, size=truth.size).mean()


def _curves(gaze: ModelGaze, truth: GroundTruth) -> Iterable[tuple[str, float, float]]:
    counts = saccades.histograms(saccades.saccade_samples(gaze.paths, truth.ppd))["amplitude_deg"]
    for edge, count in zip(saccades.BINS["amplitude_deg"], counts, strict=False):
        yield "amplitude_share", edge, count / max(1, counts.sum())
    for kind, grid in gaze.maps.items():
        above = np.sort(1 - fixation_ranks(grid, truth.points, size=truth.size))
        hits = np.searchsorted(above, FALSE_ALARM_RATES, "right") / len(above)
        yield from ((f"roc_{kind}", *point) for point in zip(FALSE_ALARM_RATES, hits, strict=True))
