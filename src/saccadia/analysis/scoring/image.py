"""Every table's rows for one image."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from saccadia.analysis.bootstrap import defined_mean
from saccadia.analysis.scoring import fixations, saccades, sampled
from saccadia.analysis.scoring.predictions import FromDensity, FromPeople, Prediction
from saccadia.analysis.scoring.truth import GroundTruth
from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.metrics import fixation_clusters

CHANCE, CENTRE_BIAS, HUMAN = REFERENCES = "chance", "centre bias", "human"
EVERYONE = ""  # the one group of an evaluation that has no others


def score_image(
    truths: Mapping[str, GroundTruth], predictions: Iterable[tuple[str, Prediction]]
) -> dict[str, Any]:
    """For each group of the image's viewers: its `people`, their `fixations`, and `rows`.

    There is a row for each labelled prediction and each reference. It holds `scores` by column,
    the number of `undefined` pairs behind them, saccades' `histograms`, the values of single
    `fixations` and, if there are groups to compare, each column's score in the single `trials`.
    """
    results: dict[str, Any] = {
        group: {"people": truth.persons, "fixations": fixations.describe(truth), "rows": {}}
        for group, truth in truths.items()
    }
    clusters = {group: _clusters(truth) for group, truth in truths.items()}
    for label, prediction in chain(predictions, references(next(iter(truths.values())))):
        for group, truth in truths.items():
            try:
                row = _row(prediction, truth, clusters[group], by_trial=group != EVERYONE)
            except InputError as error:
                raise InputError(f"{label}: {error}") from error
            results[group]["rows"][label] = row
    return results


def references(truth: GroundTruth) -> Iterator[tuple[str, Prediction]]:
    yield CHANCE, FromDensity(np.ones((1, 1)))
    yield CENTRE_BIAS, FromDensity(truth.centre_bias.grid)
    yield HUMAN, FromPeople()


def _clusters(truth: GroundTruth) -> Array | None:
    if "scanpaths" not in truth.options.tables:
        return None
    return fixation_clusters(truth.people, bandwidth_px=sampled.CLUSTER_DEG * truth.ppd)


def _row(
    prediction: Prediction, truth: GroundTruth, clusters: Array | None, *, by_trial: bool
) -> dict[str, Any]:
    tables = truth.options.tables
    values: dict[str, Any] = {}
    if "likelihood" in tables and len(truth.points):
        values["likelihood"] = prediction.likelihood(truth)
    if "maps" in tables and len(truth.points):
        values["maps"] = prediction.maps(truth)
    paths = prediction.scanpaths(truth) if truth.options.needs_scanpaths else []
    if paths and clusters is not None:
        values["scanpaths"] = sampled.scanpath_values(paths, truth, clusters)
    histograms = {}
    if paths and "saccades" in tables:
        samples = saccades.saccade_samples(paths, truth.ppd)
        values["saccades"] = saccades.saccade_values(samples, paths)
        histograms = saccades.histograms(samples)
    scores, undefined, trials = {}, {}, {}
    for column in truth.columns:
        whole = values.get(column.table, {}).get(column.metric, ())
        each = whole.compressed() if isinstance(whole, np.ma.MaskedArray) else np.ravel(whole)
        if len(each):
            scores[column.name] = defined_mean(each)
        if column.table == "scanpaths" and (lost := int(np.isnan(each).sum())):
            undefined[column.name] = lost
        if by_trial and len(each) and (means := _trial_means(column.table, whole, truth)):
            trials[column.name] = means
    if by_trial and paths is truth.people and "saccades" in tables:
        trials |= _own_saccades(truth)
    return {
        "scores": scores,
        "undefined": undefined,
        "histograms": histograms,
        "fixations": fixations.pack(values.get("likelihood", {})),
        "trials": trials,
    }


def _trial_means(table: str, values: Any, truth: GroundTruth) -> list[float]:
    """Each recorded trial's share in a score that is made of single fixations or pairs."""
    if table == "scanpaths" and np.ndim(values) == 2:
        return [defined_mean(pairs) for pairs in np.ma.filled(values.astype(float), np.nan).T]
    if table in ("likelihood", "maps") and np.ndim(values) == 1:
        ends = np.cumsum([len(path) - 1 for path in truth.people])
        return [defined_mean(some) for some in np.split(values, ends[:-1])]
    return []


def _own_saccades(truth: GroundTruth) -> dict[str, list[float]]:
    rows = [
        saccades.saccade_values(saccades.saccade_samples([path], truth.ppd), [path])
        for path in truth.people
    ]
    return {f"saccades_{name}": [defined_mean(row[name]) for row in rows] for name in rows[0]}
