"""Scores of sampled scanpaths against every viewer of an image."""

import numpy as np

from saccadia.analysis.scoring.truth import GroundTruth
from saccadia.arrays import Array
from saccadia.metrics import MultiMatch, Recurrence, distances, saccade_vectors, strings
from saccadia.metrics.packed import Packed
from saccadia.scanpath import Scanpath

CLUSTER_DEG = 2.0
RECURRENCE_DEG = 2.0
WINDOW = 2
MAX_HUMAN_SAMPLES = 100  # viewers who stand in for a model, each against all others


def scanpath_values(paths: list[Scanpath], truth: GroundTruth, clusters: Array) -> dict[str, Array]:
    """Each metric for every pair, NaN where undefined. A person's pairs with themself are masked.

    Distances are in degrees. Time-delay embedding pools the viewers, so it has a value per path.
    """
    are_people = paths is truth.people
    paths = paths[:MAX_HUMAN_SAMPLES] if are_people else paths
    a = Packed(paths)
    b, size, ppd = truth.packed, truth.size, truth.ppd
    multimatch = saccade_vectors.multimatch(a, b, size=size)
    recurrence = distances.cross_recurrence(a, b, radius_px=RECURRENCE_DEG * ppd)
    values = {
        "scanmatch": strings.scanmatch(a, b, size=size),
        "scanmatch_durations": strings.scanmatch(a, b, size=size, durations=True),
        **{f"multimatch_{name}": multimatch[..., n] for n, name in enumerate(MultiMatch._fields)},
        "string_edit": strings.string_edit(a, b, size=size),
        "stde": distances.stde(a, b, size=size),
        "sequence_score": strings.sequence_score(a, b, clusters=clusters),
        "dtw_deg": distances.dtw(a, b) / ppd,
        "frechet_deg": distances.frechet(a, b) / ppd,
        **{name: recurrence[..., n] for n, name in enumerate(Recurrence._fields)},
        **truth.own.of_pairs(paths, truth.people, size, ppd),
    }
    if np.isnan(a.duration_ms).all() or np.isnan(b.duration_ms).all():
        del values["scanmatch_durations"], values["multimatch_duration"]
    if are_people:
        same = _same_person(len(a), truth)
        values = {name: np.ma.masked_array(pairs, same) for name, pairs in values.items()}
    return values | time_delay_values(a, truth, WINDOW, are_people=are_people)


def time_delay_values(
    a: Packed, truth: GroundTruth, k: int, *, are_people: bool
) -> dict[str, Array]:
    """Wang's two distances from each path to all viewers but, if they `are_people`, its own."""
    least = distances.window_distances(a, truth.packed, k) / truth.ppd
    if are_people:
        least[np.repeat(_same_person(len(a), truth), np.diff(a.bounds), axis=0)] = np.nan
    nearest = distances.nearest_windows(least)
    return {
        "mean_minimal_deg": distances.summarise_windows(nearest, a, "mean"),
        "hausdorff_deg": distances.summarise_windows(nearest, a, "hausdorff"),
    }


def _same_person(count: int, truth: GroundTruth) -> Array:
    """(count, trials): whether one person made each of the first trials and each of all."""
    same: Array = truth.person_numbers[:count, None] == truth.person_numbers
    return same
