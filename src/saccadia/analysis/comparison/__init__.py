"""Versions of a design side by side, as seen by a model, by recorded people or by both."""

import logging
import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any, TypeAlias, cast

import numpy as np
import polars as pl

from saccadia.analysis.comparison.attention import Looks, measure_region
from saccadia.analysis.comparison.estimates import Estimate, difference_of
from saccadia.analysis.comparison.recordings import (
    FIXATIONS_PER_S,
    PeopleLike,
    Recordings,
    match_people,
    open_people,
)
from saccadia.analysis.pages import Layout, lay_out, simulate_page
from saccadia.analysis.regions import Region, RegionsLike, read_regions, warn_of_misfits
from saccadia.errors import InputError, InputWarning, check_count, check_number
from saccadia.files import FilePath
from saccadia.geometry import announce_assumed
from saccadia.images import ImageLike, Pixels, as_pixels, find_images
from saccadia.limits import (
    MAX_LOOKS,
    MAX_SECONDS,
    MAX_TOTAL_PIXELS,
    MAX_VERSIONS,
    MAX_VIEWERS,
)
from saccadia.models import Model, load_model
from saccadia.progress import track

PEOPLE = "people"
DEFAULT_SECONDS = 5.0

ImagesLike: TypeAlias = ImageLike | Iterable[ImageLike] | Mapping[str, ImageLike]
_log = logging.getLogger(__name__)
_ESTIMATE = {"value": float, "low": float, "high": float, "viewers": int}


@dataclass(frozen=True, eq=False)
class Version:
    """One image of a comparison."""

    name: str
    pixels: Pixels = field(repr=False)
    layout: Layout
    regions: list[Region]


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


def compare(
    images: ImagesLike,
    regions: RegionsLike = (),
    *,
    model: Model | FilePath | None = None,
    people: PeopleLike | None = None,
    includes_start: bool | None = None,
    screen: str | None = None,
    ppd: float | None = None,
    viewers: int = 200,
    seconds: float | None = None,
    within_s: float = 3.0,
    seed: int = 0,
) -> Comparison:
    """Measure `regions` on images, folders of them, or a mapping from names to images.

    `people` (a fixation table or a data set) take the default model's place; give `model` too for
    both. Viewers look at each screen for `seconds`: 5, or as long as the people did.
    `within_s` is the deadline for being seen.
    """
    check_number("within_s", within_s, 0, MAX_SECONDS, above=True)
    if seconds is not None:
        check_number("seconds", seconds, 0, MAX_SECONDS, above=True)
    if not isinstance(model, Model) and (model is not None or people is None):
        model = load_model() if model is None else load_model(model)
    table, stored_ppd, stored_start = (None, None, True) if people is None else open_people(people)
    ppd = stored_ppd if ppd is None and screen is None else ppd
    # Where the people's clock begins at their first free fixation, the model's does too.
    with_start = stored_start if includes_start is None or people is None else includes_start
    versions = _read_versions(images, regions, screen, ppd)
    layouts = {version.name: version.layout for version in versions}
    recorded = None if table is None else match_people(table, layouts, includes_start=with_start)
    timed = all(source is None or source.has_durations for source in (model, recorded))
    if recorded:
        _log.info(recorded.faults)
    if not timed:
        _log.info("Without durations, time is counted in fixations.")
    allowed = math.inf if seconds is None else _on_clock(seconds, timed)
    seconds = seconds or (recorded.seconds(layouts, timed) if recorded else DEFAULT_SECONDS)
    _check_size(versions, check_count("viewers", viewers, 1, MAX_VIEWERS) if model else 0, seconds)
    panels = []
    for version in track(versions, "Viewing"):
        if model:
            paths = simulate_page(
                model,
                version.pixels,
                ppd=ppd,
                screen=screen,
                viewers=viewers,
                seconds=seconds + (0 if with_start else 1 / FIXATIONS_PER_S) if timed else None,
                fixations=None if timed else 1 + _on_clock(seconds, timed),
                seed=seed,
                heatmap=False,
            ).paths
            named = [(str(n), path if with_start else path[1:]) for n, path in enumerate(paths, 1)]
            looks = Looks.of(named, timed=timed, includes_start=with_start)
            panels.append(Panel(version, model.name, looks))
        if recorded:
            until = allowed * version.layout.screens
            named = list(recorded.paths[version.name].items())
            looks = Looks.of(named, timed=timed, includes_start=with_start, until=until)
            panels.append(Panel(version, PEOPLE, looks))
    return Comparison(
        panels=panels,
        timed=timed,
        within=_on_clock(within_s, timed),
        seconds=seconds,
        screen=screen,
        seed=seed,
        model=model,
        people=recorded,
    )


def _read_versions(
    images: ImagesLike, regions: RegionsLike, screen: str | None, ppd: float | None
) -> list[Version]:
    named = _named(images)
    check_count("the number of images in one comparison", len(named), 1, MAX_VERSIONS)
    versions: list[Version] = []
    for name, own_regions in read_regions(regions, list(named)).items():
        pixels = as_pixels(named[name])
        layout = lay_out(pixels, ppd=ppd, screen=screen)
        _log.info("%s is %s.", name, layout.describe())
        warn_of_misfits(own_regions, name, layout.size)
        versions.append(Version(name, pixels, layout, own_regions))
        if sum(math.prod(version.layout.size) for version in versions) > MAX_TOTAL_PIXELS:
            raise InputError(f"together the images are past the limit of {MAX_TOTAL_PIXELS:,} px")
    if screen is None and ppd is None:
        ppds = [version.layout.ppd for version in versions]
        announce_assumed(ppds, "--screen desktop, laptop or phone for a screenshot, or with --ppd")
    scales = {(version.layout.size[0], version.layout.ppd) for version in versions}
    if len(scales) > len(dict(scales)):
        warnings.warn(
            "images of one width are viewed at different scales, because their heights differ; "
            "if they are pages, choose a screen",
            InputWarning,
            stacklevel=3,
        )
    return versions


def _named(images: ImagesLike) -> Mapping[str, ImageLike]:
    """Files go by their own names, and images in memory by their numbers."""
    if isinstance(images, Mapping):
        return images
    is_one = isinstance(images, str | np.ndarray) or not isinstance(images, Iterable)
    several: list[Any] = [images] if is_one else list(cast(Iterable[Any], images))
    if all(isinstance(image, str | PathLike) for image in several):
        return find_images(several)
    return {f"image {number}": image for number, image in enumerate(several, 1)}


def _on_clock(seconds: float, timed: bool) -> int:
    """Seconds as milliseconds, or as fixations."""
    return max(1, round(seconds * (1000 if timed else FIXATIONS_PER_S)))


def _check_size(versions: list[Version], viewers: int, seconds: float) -> None:
    screens = sum(version.layout.screens for version in versions)
    if viewers * screens * seconds * FIXATIONS_PER_S > MAX_LOOKS:
        raise InputError(
            f"{viewers:,} viewers of {screens:.0f} screens for {seconds:g} s each would pass the "
            f"limit of {MAX_LOOKS:,} fixations in one comparison; use fewer viewers"
        )


def _table(rows: Iterable[tuple[object, ...]], *names: str) -> pl.DataFrame:
    schema = dict.fromkeys([*names, "region", "measure", "unit"], str) | _ESTIMATE
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
