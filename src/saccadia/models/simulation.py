"""The options of a simulation, with their defaults and their checks."""

import math
from dataclasses import dataclass, fields
from typing import Any

from saccadia.arrays import Point
from saccadia.errors import InputError, check_count, check_number
from saccadia.limits import MAX_FIXATIONS, MAX_SECONDS, MAX_TABLE_ROWS, MAX_VIEWERS

DEFAULT_FIXATIONS = 9
_MOST_FIXATIONS_PER_S = 4  # on average


@dataclass(frozen=True, kw_only=True)
class SimulationOptions:
    """What `Model.simulate` takes beside the image. Either `fixations` or `seconds` is None."""

    viewers: int = 15
    fixations: int | None = None
    seconds: float | None = None
    seed: int = 0
    temperature: float = 1.0
    start: Point | None = None

    def __post_init__(self) -> None:
        check_count("viewers", self.viewers, 1, MAX_VIEWERS)
        check_count("seed", self.seed, 0)
        check_number("temperature", self.temperature, 0.01, 100)
        if self.seconds is None:
            count = DEFAULT_FIXATIONS if self.fixations is None else self.fixations
            object.__setattr__(self, "fixations", check_count("fixations", count, 1, MAX_FIXATIONS))
        elif self.fixations is None:
            check_number("seconds", self.seconds, 0, MAX_SECONDS, above=True)
        else:
            raise InputError("give either fixations or seconds, not both")
        if self.rows > MAX_TABLE_ROWS:
            raise InputError(f"viewers × fixations is past the limit of {MAX_TABLE_ROWS:,}")

    @property
    def rows(self) -> int:
        """How many fixations to allow for, over all viewers."""
        timed = math.ceil(_MOST_FIXATIONS_PER_S * (self.seconds or 0))
        return int(self.viewers) * (self.fixations or timed)

    @property
    def limits(self) -> tuple[int, float]:
        """The most fixations and the most milliseconds in one path."""
        return self.fixations or MAX_FIXATIONS, 1000 * (self.seconds or math.inf)

    @property
    def keywords(self) -> dict[str, Any]:
        """These options as `simulate` takes them, without any that a subclass adds."""
        return {field.name: getattr(self, field.name) for field in fields(SimulationOptions)}
