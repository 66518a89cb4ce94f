"""Single passes over a map's values, which replace sorting and temporary copies."""

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import kernel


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


@kernel
def tally(values: Array, edges: Array, within: Array, on: Array) -> None:
    """Count the values in each [edges[i], edges[i + 1]), and those that equal edges[i].

    Neighbours in a map are mostly alike, so the last value's interval is tried first.
    """
    slot = run = ties = 0
    low, high = edges[0], edges[1]
    for index in range(len(values)):
        value = values[index]
        if value < low or value >= high:
            within[slot] += run
            on[slot] += ties
            slot = run = ties = 0
            span = len(edges) - 1
            while span > 1:
                half = span >> 1
                slot += half * (edges[np.uint64(slot + half)] <= value)
                span -= half
            low, high = edges[slot], edges[slot + 1]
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
