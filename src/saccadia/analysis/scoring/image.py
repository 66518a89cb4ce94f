"""Every table's rows for one image."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from saccadia.analysis.bootstrap import defined_mean
from saccadia.analysis.scoring import fixations, saccades, sampled
from saccadia.analysis.scoring.predictions import FromDensity, FromPeople, Prediction
from saccadia.analysis.scoring.protocol import Case
from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.metrics import fixation_clusters

CHANCE, CENTRE_BIAS, HUMAN = REFERENCES = "chance", "centre bias", "human"
EVERYONE = ""  # the one group of an evaluation that has no others


def score_image(
    cases: Mapping[str, Case], predictions: Iterable[tuple[str, Prediction]]
) -> dict[str, Any]:
    """For each group of the image's viewers: its `people`, their `fixations`, and `rows`.

    There is a row for each labelled prediction and each reference. It holds `scores` by column,
    the number of `undefined` pairs behind them, saccades' `histograms`, the values of single
    `fixations` and, if there are groups to compare, each column's score in the single `trials`.
    """
    results: dict[str, Any] = {
        group: {"people": case.persons, "fixations": fixations.describe(case), "rows": {}}
        for group, case in cases.items()
    }
    clusters = {group: _clusters(case) for group, case in cases.items()}
    for label, prediction in chain(predictions, references(next(iter(cases.values())))):
        for group, case in cases.items():
            try:
                row = _row(prediction, case, clusters[group], by_trial=group != EVERYONE)
            except InputError as error:
                raise InputError(f"{label}: {error}") from error
            results[group]["rows"][label] = row
    return results


def references(case: Case) -> Iterator[tuple[str, Prediction]]:
    yield CHANCE, FromDensity(np.ones((1, 1)))
    yield CENTRE_BIAS, FromDensity(case.centre_bias.grid)
    yield HUMAN, FromPeople()


def _clusters(case: Case) -> Array | None:
    if "scanpaths" not in case.protocol.tables:
        return None
    return fixation_clusters(case.people, bandwidth_px=sampled.CLUSTER_DEG * case.ppd)


def _row(
    prediction: Prediction, case: Case, clusters: Array | None, *, by_trial: bool
) -> dict[str, Any]:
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
    scores, undefined, trials = {}, {}, {}
    for column in case.columns:
        whole = values.get(column.table, {}).get(column.metric, ())
        each = whole.compressed() if isinstance(whole, np.ma.MaskedArray) else np.ravel(whole)
        if len(each):
            scores[column.name] = defined_mean(each)
        if column.table == "scanpaths" and (lost := int(np.isnan(each).sum())):
            undefined[column.name] = lost
        if by_trial and len(each) and (means := _trial_means(column.table, whole, case)):
            trials[column.name] = means
    if by_trial and paths is case.people and "saccades" in tables:
        trials |= _own_saccades(case)
    return {
        "scores": scores,
        "undefined": undefined,
        "histograms": histograms,
        "fixations": fixations.pack(values.get("likelihood", {})),
        "trials": trials,
    }


def _trial_means(table: str, values: Any, case: Case) -> list[float]:
    """Each recorded trial's share in a score that is made of single fixations or pairs."""
    if table == "scanpaths" and np.ndim(values) == 2:
        return [defined_mean(pairs) for pairs in np.ma.filled(values.astype(float), np.nan).T]
    if table in ("likelihood", "maps") and np.ndim(values) == 1:
        ends = np.cumsum([len(path) - 1 for path in case.people])
        return [defined_mean(some) for some in np.split(values, ends[:-1])]
    return []


def _own_saccades(case: Case) -> dict[str, list[float]]:
    rows = [
        saccades.saccade_values(saccades.saccade_samples([path], case.ppd), [path])
        for path in case.people
    ]
    return {f"saccades_{name}": [defined_mean(row[name]) for row in rows] for name in rows[0]}
