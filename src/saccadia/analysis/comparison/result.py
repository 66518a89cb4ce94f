"""What a comparison found: who looked where, as tables of measures and differences."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from saccadia.analysis.comparison.attention import Looks, measure_region
from saccadia.analysis.comparison.estimates import Estimate, difference_of
from saccadia.analysis.comparison.recordings import (
    Recordings,
)
from saccadia.analysis.comparison.versions import Version
from saccadia.models import Model

PEOPLE = "people"
_ESTIMATE = {"value": float, "low": float, "high": float, "viewers": int}


@dataclass(frozen=True, eq=False)
class Panel:
    """One version as one `source` saw it: a model, by its name, or "people"."""

    version: Version
    source: str
    looks: Looks = field(repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """The result of `compare`. Time is in milliseconds if `timed`, and otherwise in fixations."""

    panels: list[Panel] = field(repr=False)
    timed: bool
    within: float
    seconds: float
    screen: str | None
    seed: int
    model: Model | None
    people: Recordings | None = field(repr=False)

    @property
    def versions(self) -> list[Version]:
        return list(dict.fromkeys(panel.version for panel in self.panels))

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Panels to subtract: each version less the first, and the model less the people."""
        count, sources = len(self.panels), len(self.panels) // len(self.versions)
        versions = [(panel, panel % sources) for panel in range(sources, count)]
        return versions + [(panel, panel + 1) for panel in range(0, count, 2) if sources == 2]

    @property
    def units(self) -> dict[str, str]:
        """The unit of each measure."""
        time = "ms" if self.timed else "fixations"
        shares = {"share": "fraction", "seen": "fraction"}
        return shares | {"first_look": time, "dwell": time, "revisits": "count"}

    def measures(self) -> pl.DataFrame:
        """A row for each image, source, region and measure, with its 95% interval."""
        rows = [
            (panel.version.name, panel.source, region, measure, self.units[measure], *estimate)
            for panel, estimates in zip(self.panels, self._estimates, strict=True)
            for (region, measure), estimate in estimates.items()
        ]
        return _table(rows, "image", "source")

    def differences(self) -> pl.DataFrame:
        """A row for each of `pairs`, each region name that they share and each measure."""
        names = [(panel.version.name, panel.source) for panel in self.panels]
        rows = [
            (*names[a], *names[b], *key, self.units[key[1]], *difference_of(estimate, other))
            for a, b in self.pairs
            for key, estimate in self._estimates[a].items()
            if (other := self._estimates[b].get(key))
        ]
        return _table(rows, "image", "source", "less_image", "less_source")

    @cached_property
    def _estimates(self) -> list[dict[tuple[str, str], Estimate]]:
        return [
            {
                (region.name, measure): estimate
                for region in panel.version.regions
                for measure, estimate in measure_region(
                    panel.looks, region, within=self.within
                ).items()
            }
            for panel in self.panels
        ]

    def _repr_html_(self) -> str:
        from saccadia.display.notebook import report_frame

        return report_frame(self)


def _table(rows: Iterable[tuple[object, ...]], *names: str) -> pl.DataFrame:
    schema = dict.fromkeys([*names, "region", "measure", "unit"], str) | _ESTIMATE
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
