"""Whether a difference is real, allowing for chance, for many comparisons and for a model's error.

Errors are stated as gaps between square roots, because a measure's spread grows with its root:
a gap of 0.05 is that from 1% to 2.2%, or from 20% to 24.7%.
"""

import math
from typing import Literal, NamedTuple, TypeAlias

from saccadia.analysis.comparison.estimates import Estimate, difference_of, widened
from saccadia.analysis.groups import UNPAIRED, Pairing

Verdict: TypeAlias = Literal["more", "less", "same", "unclear"]

# The gap within which two values count as the same.
NEGLIGIBLE = {"share": 0.05, "seen": 0.1, "first_look": 0.05, "dwell": 0.05, "revisits": 0.1}


class Side(NamedTuple):
    """One of two estimates, its measure's full `scale`, and the `error` of its source as a gap."""

    estimate: Estimate
    scale: float
    error: float


class Judgement(NamedTuple):
    """A verdict, and the range of the difference once everything is allowed for."""

    verdict: Verdict
    low: float
    high: float


def judge(
    measure: str, a: Side, b: Side, *, comparisons: int, pairing: Pairing = UNPAIRED
) -> Judgement:
    """The verdict on a − b, which is one of `comparisons` that are made together.

    To be more or less it must pass both chance and error, and no number of viewers shrinks error.

    >>> a, b = (Side(Estimate(v, v - 0.005, v + 0.005, 200), 1, 0.05) for v in (0.08, 0.04))
    >>> judge("share", a, b, comparisons=10).verdict
    'more'
    """
    value, low, high, _ = difference_of(
        widened(a.estimate, comparisons), widened(b.estimate, comparisons), pairing
    )
    error = sum(side.error * math.sqrt(side.scale * side.estimate.value) for side in (a, b))
    if not math.isfinite(low + high + error):
        return Judgement("unclear", math.nan, math.nan)
    low, high = min(low, value - error), max(high, value + error)
    if low > 0 or high < 0:
        return Judgement("more" if low > 0 else "less", low, high)
    chance = difference_of(a.estimate, b.estimate, pairing)
    roots = sum(math.sqrt(side.scale * side.estimate.high) for side in (a, b))
    is_small = max(-chance.low, chance.high) <= NEGLIGIBLE[measure] * roots
    return Judgement("same" if is_small else "unclear", low, high)
