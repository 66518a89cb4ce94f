"""Single passes over a map's values, which replace sorting and temporary copies."""

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import exact_kernel, kernel

_ONE = np.uint64(1)  # unsigned indices spare Numba its test for negative ones


@kernel
def survey(values: Array, probe: float) -> tuple[float, float, float]:
    """The share of values below `probe`, ties counting half; their mean less `probe`; their SD."""
    balance = total = squares = 0.0
    for index in range(len(values)):
        offset = values[index] - probe
        balance += (1.0 if offset < 0 else 0.0) - (1.0 if offset > 0 else 0.0)
        total += offset
        squares += offset * offset
    mean = total / len(values)
    return 0.5 + 0.5 * balance / len(values), mean, np.sqrt(abs(squares / len(values) - mean**2))


@exact_kernel
def tally(values: Array, edges: Array, within: Array, on: Array) -> None:
    """Count the values in each [edges[i], edges[i + 1]), and those that equal edges[i].

    The outer edges are infinite. Neighbours in a map are mostly alike, so the last value's
    interval is tried first; failing that, a table of equal buckets narrows the search.
    """
    buckets = min(len(values) // 16 + 1, 8192)
    origin, scale = edges[1], buckets / max(edges[-2] - edges[1], 1e-290)

    def bucket(value: float) -> np.uint64:
        return np.uint64(min(max((value - origin) * scale + 1, 0), buckets + 2))

    edges_before = np.zeros(buckets + 4, np.uint64)
    for edge in edges[1:-1]:
        edges_before[bucket(edge) + _ONE] += _ONE
    for index in range(1, len(edges_before)):
        edges_before[index] += edges_before[index - 1]

    slot, run, ties = np.uint64(0), 0, 0
    low, high = edges[0], edges[1]
    for index in range(len(values)):
        value = values[index]
        if (value < low) | (value >= high):
            within[slot] += run
            on[slot] += ties
            run = ties = 0
            slot, last = edges_before[bucket(value)], edges_before[bucket(value) + _ONE]
            while slot < last:
                middle = (slot + last + _ONE) >> _ONE
                slot, last = (middle, last) if edges[middle] <= value else (slot, middle - _ONE)
            low, high = edges[slot], edges[slot + _ONE]
        run += 1
        ties += value == low
    within[slot] += run
    on[slot] += ties


@kernel
def covariance(a: Array, mean_a: float, b: Array, mean_b: float) -> float:
    total = 0.0
    for index in range(len(a)):
        total += (a[index] - mean_a) * (b[index] - mean_b)
    return total / len(a)


@kernel
def overlap(a: Array, scale_a: float, b: Array, scale_b: float) -> float:
    """The sum of the smaller of two scaled values."""
    total = 0.0
    for index in range(len(a)):
        total += min(a[index] * scale_a, b[index] * scale_b)
    return total


@kernel
def add_outer_products(total: Array, down: Array, across: Array) -> None:
    """`total += down.T @ across`, for rows that are zero but for one stretch."""
    for point in range(len(down)):
        first, last = 0, across.shape[1]
        while first < last and across[point, first] == 0:
            first += 1
        while first < last and across[point, last - 1] == 0:
            last -= 1
        for row in range(len(total)):
            weight = down[point, row]
            if weight:
                for column in range(np.uint64(first), np.uint64(last)):
                    total[row, column] += weight * across[point, column]
