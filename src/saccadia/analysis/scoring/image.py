"""Every table's rows for one image."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from saccadia.analysis.bootstrap import defined_mean
from saccadia.analysis.scoring import saccades, sampled
from saccadia.analysis.scoring.columns import COLUMNS
from saccadia.analysis.scoring.predictions import FromDensity, FromPeople, Prediction
from saccadia.analysis.scoring.protocol import Case
from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.metrics import fixation_clusters

CHANCE, CENTRE_BIAS, HUMAN = REFERENCES = "chance", "centre bias", "human"


def score_image(case: Case, predictions: Iterable[tuple[str, Prediction]]) -> dict[str, Any]:
    """For each labelled prediction and each reference: its `scores` by column, the number of
    `undefined` pairs behind them, and its saccades' `histograms`."""
    tables = case.protocol.tables
    bandwidth_px = sampled.CLUSTER_DEG * case.ppd
    clusters = (
        fixation_clusters(case.people, bandwidth_px=bandwidth_px) if "scanpaths" in tables else None
    )
    rows = {}
    for label, prediction in chain(predictions, references(case)):
        try:
            rows[label] = _row(prediction, case, clusters)
        except InputError as error:
            raise InputError(f"{label}: {error}") from error
    return rows


def references(case: Case) -> Iterator[tuple[str, Prediction]]:
    yield CHANCE, FromDensity(np.ones((1, 1)))
    yield CENTRE_BIAS, FromDensity(case.centre_bias.grid)
    yield HUMAN, FromPeople()


def _row(prediction: Prediction, case: Case, clusters: Array | None) -> dict[str, Any]:
    tables = case.protocol.tables
    values: dict[str, Any] = {}
    if "likelihood" in tables and len(case.points):
        values["likelihood"] = prediction.likelihood(case)
    if "maps" in tables and len(case.points):
        values["maps"] = prediction.maps(case)
    paths = prediction.scanpaths(case) if case.protocol.needs_scanpaths else []
    if paths and clusters is not None:
        values["scanpaths"] = sampled.scanpath_values(paths, case, clusters)
    histograms = {}
    if paths and "saccades" in tables:
        samples = saccades.saccade_samples(paths, case.ppd)
        values["saccades"] = saccades.saccade_values(samples, paths)
        histograms = saccades.histograms(samples)
    scores, undefined = {}, {}
    for column in COLUMNS:
        each = np.ravel(values.get(column.table, {}).get(column.metric, ()))
        if len(each):
            scores[column.name] = defined_mean(each)
        if lost := int(np.isnan(each).sum()):
            undefined[column.name] = lost
    return {"scores": scores, "undefined": undefined, "histograms": histograms}
