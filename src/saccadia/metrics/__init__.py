"""Measures of agreement between scanpaths, and between maps and fixations."""

from saccadia.lazy import offer_submodules
from saccadia.metrics.clusters import fixation_clusters
from saccadia.metrics.density import fixation_density
from saccadia.metrics.maps import auc, auc_judd, cc, information_gain, kl, nss, shuffled_auc, sim
from saccadia.metrics.paths import (
    MultiMatch,
    Recurrence,
    cross_recurrence,
    dtw,
    frechet,
    multimatch,
    pairwise,
    scanmatch,
    sequence_score,
    stde,
    string_edit,
    time_delay,
)
from saccadia.metrics.saccade_vectors import Simplification

__all__ = [
    "MultiMatch",
    "Recurrence",
    "Simplification",
    "auc",
    "auc_judd",
    "cc",
    "cross_recurrence",
    "dtw",
    "fixation_clusters",
    "fixation_density",
    "frechet",
    "information_gain",
    "kl",
    "multimatch",
    "nss",
    "pairwise",
    "scanmatch",
    "sequence_score",
    "shuffled_auc",
    "sim",
    "stde",
    "string_edit",
    "time_delay",
]

offer_submodules(__name__)
