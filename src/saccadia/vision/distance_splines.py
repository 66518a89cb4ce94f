"""The entropy rate's distance term, Ψ = exp(-decay · d / D), on a coarse grid of splines."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from saccadia.arrays import Array

_FIT_POINTS_PER_NODE = 8
_SPANS = 5.5  # along the side of a square map, at a decay of 5 or less
_SPANS_IF_SMALL = 7  # fewer sites average out less of the error
_MOST_SPANS = 16


class Axis(NamedTuple):
    """Sites `bounds[n]` up to `bounds[n + 1]` share themselves among nodes n, n + 1 and n + 2."""

    bounds: Array
    shares: Array  # (sites, 3)


class Splines(NamedTuple):
    """In `coupling`, rows 2n and 2n + 1 hold Ψ and Ψ ln Ψ between node n and every node."""

    down: Axis
    across: Axis
    coupling: Array


@lru_cache(maxsize=8)
def fit_splines(rows: int, columns: int, decay: float) -> Splines:
    """The least-squares fit for maps of one shape."""
    longer = max(rows, columns)
    side = math.sqrt(rows * columns)
    spacing = max(side / (_SPANS if side >= 24 else _SPANS_IF_SMALL), longer / _MOST_SPANS)
    spacing /= max(1, decay / 5)
    spans = [math.ceil(length / spacing) for length in (rows, columns)]
    (dy, by_dy), (dx, by_dx) = map(_projection_by_offset, (rows, columns), spans)
    log_psi = -decay / longer * np.hypot(dy[:, None], dx)
    terms = np.exp(log_psi) * np.stack([np.ones_like(log_psi), log_psi])
    coupling = np.tensordot(np.tensordot(terms, by_dy, (1, 0)), by_dx, (1, 0))
    nodes = by_dy.shape[1] * by_dx.shape[1]
    coupling = coupling.transpose(1, 3, 0, 2, 4).astype(np.float32, order="C")
    down, across = map(_axis, (rows, columns), spans)
    return Splines(down, across, coupling.reshape(2 * nodes, nodes))


def _axis(sites: int, spans: int) -> Axis:
    first, shares = _shares(np.arange(sites), sites, spans)
    return Axis(
        np.searchsorted(first, np.arange(first[-1] + 4)).astype(np.uintp), shares.astype(np.float32)
    )


def _shares(positions: Array, sites: int, spans: int) -> tuple[Array, Array]:
    """Each position's first node and three quadratic B-spline weights."""
    if sites <= 1.5 * (spans + 2):  # so few that each site is a node
        first = np.minimum(positions, max(0, sites - 3)).astype(np.intp)
        return first, np.eye(3)[(positions - first).astype(np.intp)]
    place = positions * (spans / (sites - 1))
    first = np.minimum(place.astype(np.intp), spans - 1)
    u = place - first
    return first, np.column_stack([(1 - u) ** 2 / 2, 0.5 + u * (1 - u), u**2 / 2])


def _projection_by_offset(sites: int, spans: int) -> tuple[Array, Array]:
    """Offsets along an axis, and what a kernel's value at each adds to each pair of nodes."""
    count = min(sites, _FIT_POINTS_PER_NODE * (spans + 2))
    positions = np.linspace(0, sites - 1, count)
    first, shares = _shares(positions, sites, spans)
    basis = np.zeros((count, first[-1] + 3))
    np.put_along_axis(basis, first[:, None] + np.arange(3), shares, axis=1)
    fit = np.linalg.pinv(basis)
    ahead = np.stack([fit[:, : count - offset] @ fit[:, offset:].T for offset in range(count)])
    ahead[0] /= 2
    return positions, ahead + ahead.transpose(0, 2, 1)
