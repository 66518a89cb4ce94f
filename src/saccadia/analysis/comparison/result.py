"""What a comparison found: who looked where, as tables of measures and differences."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_uppercase

import polars as pl

from saccadia.analysis.accuracy import model_error
from saccadia.analysis.comparison.attention import Looks, estimates_of, measure_people
from saccadia.analysis.comparison.estimates import Estimate, difference_of
from saccadia.analysis.comparison.places import baseline_share, usual_attention
from saccadia.analysis.comparison.recordings import RecordedTrials
from saccadia.analysis.comparison.verdicts import Side, judge
from saccadia.analysis.comparison.versions import Version
from saccadia.analysis.groups import UNPAIRED, pairing_of
from saccadia.analysis.measures import FIXATIONS_PER_S
from saccadia.arrays import Array
from saccadia.forks import check_tables_work
from saccadia.models import Model
from saccadia.notebooks import render

_ESTIMATE = {"value": float, "low": float, "high": float, "viewers": int}
_JUDGEMENT = {"verdict": str, "verdict_low": float, "verdict_high": float}
_LIKE_LENGTHS = 1.05  # pages whose lengths are within this ratio are compared by share


@dataclass(frozen=True, eq=False)
class Panel:
    """One version as one `source` saw it: a model, by its name; "people"; or a group of them."""

    version: Version
    source: str
    looks: Looks = field(repr=False)
    is_recorded: bool = False

    @property
    def audience(self) -> str:
        """Who looked, in words."""
        return self.source if self.is_recorded else "the model"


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
    people: RecordedTrials | None = field(repr=False)

    @property
    def versions(self) -> list[Version]:
        return list(dict.fromkeys(panel.version for panel in self.panels))

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Panels to subtract: each version less a source's first; each group less the first group;
        and the model less the people."""
        firsts: dict[str, int] = {}
        versions, sources = [], []
        for at, panel in enumerate(self.panels):
            if firsts.setdefault(panel.source, at) != at:
                versions.append((at, firsts[panel.source]))
            people = [
                n for n, p in enumerate(self.panels) if p.version is panel.version and p.is_recorded
            ]
            sources += [(at, n) for n in (people[:1] if panel.is_recorded else people) if n != at]
        # Where each group saw only a version of its own, it is the groups that differ.
        return versions + sources or [(at, 0) for at in range(1, len(self.panels))]

    @property
    def units(self) -> dict[str, str]:
        """The unit of each measure."""
        time = "ms" if self.timed else "fixations"
        shares = {"share": "fraction", "seen": "fraction"}
        return shares | {"first_look": time, "dwell": time, "revisits": "count"}

    @property
    def has_both_sources(self) -> bool:
        return len({panel.source for panel in self.panels}) > 1

    @property
    def leading_measure(self) -> str:
        """What versions are judged by: share, or dwell where a longer page would dilute a share."""
        lengths = [version.layout.screens for version in self.versions]
        return "dwell" if max(lengths) > _LIKE_LENGTHS * min(lengths) else "share"

    @property
    def usual_attention(self) -> Array:
        """Where people look on average in images of this kind, as a grid whose mean is 1."""
        return usual_attention(on_screen=self.screen is not None)

    def letter(self, version: Version) -> str:
        """What sentences call a version: A, B and so on, or its number once letters run out."""
        index = self.versions.index(version)
        return ascii_uppercase[index] if index < len(ascii_uppercase) else str(index + 1)

    def measures(self) -> pl.DataFrame:
        """A row for each image, source, region and measure, with its 95% interval.

        A share's `baseline` is what the region's size and place alone would earn.
        """
        usual = self.usual_attention
        baselines = {
            (version, region.name, "share"): baseline_share(region, version.layout, usual)
            for version in self.versions
            for region in version.regions
        }
        rows = [
            (*_names(panel), *key, self.units[key[1]], *estimate, baseline)
            for panel, estimates in self.estimates.items()
            for key, estimate in estimates.items()
            for baseline in [baselines.get((panel.version, *key))]
        ]
        return _table(rows, ["image", "source"], {"baseline": float})

    def differences(self) -> pl.DataFrame:
        """A row for each of `pairs`, each region name that they share and each measure.

        `low` and `high` cover chance alone. `verdict_low` and `verdict_high` also allow for the
        number of rows and for the model's error; the `verdict` is more, less, same or unclear.
        Differences are paired where the same people are on both sides.
        """
        pairs = [(self.panels[a], self.panels[b]) for a, b in self.pairs]
        shared = [(a, b, key) for a, b in pairs for key in self.estimates[a]]
        shared = [(a, b, key) for a, b, key in shared if key in self.estimates[b]]
        rows = []
        for a, b, (region, measure) in shared:
            ours, theirs = (self.side(panel, region, measure) for panel in (a, b))
            names = *_names(a), *_names(b), region, measure, self.units[measure]
            means = (self._means[panel][region][measure] for panel in (a, b))
            pairing = pairing_of(*means) if a.is_recorded and b.is_recorded else UNPAIRED
            judgement = judge(measure, ours, theirs, comparisons=len(shared), pairing=pairing)
            difference = difference_of(ours.estimate, theirs.estimate, pairing)
            rows.append((*names, *difference, *judgement))
        return _table(rows, ["image", "source", "less_image", "less_source"], _JUDGEMENT)

    def side(self, panel: Panel, region: str, measure: str) -> Side:
        """One estimate, with what a verdict needs to know of it."""
        error = 0.0 if panel.is_recorded else self.model_error[measure]
        return Side(self.estimates[panel][region, measure], self.scales(panel)[measure], error)

    def scales(self, panel: Panel) -> dict[str, float]:
        """The full scale of each measure, which is what one whole screen gets."""
        time = self.seconds * (1000 if self.timed else FIXATIONS_PER_S)
        share = 1 / panel.version.layout.screens
        return {"share": share, "seen": 1, "first_look": time, "dwell": time, "revisits": 1}

    @cached_property
    def model_error(self) -> dict[str, float]:
        """For each measure, the gap that the model's own error could account for."""
        model, on_screen = self.model, self.screen is not None
        return {m: model_error(model, m, on_screen=on_screen) if model else 0.0 for m in self.units}

    @cached_property
    def estimates(self) -> dict[Panel, dict[tuple[str, str], Estimate]]:
        """Each panel's estimates, by region and measure."""
        return {
            panel: {
                (region, measure): estimate
                for region, means in regions.items()
                for measure, estimate in estimates_of(panel.looks, means).items()
            }
            for panel, regions in self._means.items()
        }

    @cached_property
    def _means(self) -> dict[Panel, dict[str, dict[str, dict[str, float]]]]:
        """Each person's mean, by panel, region and measure."""
        return {
            panel: {
                region.name: measure_people(panel.looks, region, is_early=delays <= self.within)
                for region in panel.version.regions
            }
            for panel in self.panels
            for delays in [panel.looks.delays(panel.version.layout.screen_height)]
        }

    def _repr_html_(self) -> str:
        html: str = render(self)
        return html


def _names(panel: Panel) -> tuple[str, str]:
    return panel.version.name, panel.source


def _table(
    rows: Iterable[tuple[object, ...]], names: list[str], extras: Mapping[str, type]
) -> pl.DataFrame:
    check_tables_work()
    schema = {**dict.fromkeys([*names, "region", "measure", "unit"], str), **_ESTIMATE, **extras}
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
