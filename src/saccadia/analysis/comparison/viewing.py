"""Showing each version to a model's viewers, and gathering the recorded people's looks."""

import logging
import math
from dataclasses import replace

from saccadia.analysis.comparison.attention import Looks
from saccadia.analysis.comparison.recordings import People, match_people
from saccadia.analysis.comparison.result import Comparison, Panel
from saccadia.analysis.comparison.versions import ImagesLike, Version, name_images, read_versions
from saccadia.analysis.measures import FIXATIONS_PER_S
from saccadia.analysis.placement import Placement
from saccadia.analysis.regions import RegionsLike
from saccadia.analysis.viewers import simulated_viewers
from saccadia.data.design import Where
from saccadia.data.table_like import TableLike
from saccadia.errors import InputError, check_count, check_number
from saccadia.files import FilePath
from saccadia.limits import MAX_LOOKS, MAX_SECONDS, MAX_VIEWERS
from saccadia.models import Model, load_model
from saccadia.progress import track

DEFAULT_SECONDS = 5.0

_log = logging.getLogger(__name__)


def compare(
    images: ImagesLike,
    regions: RegionsLike = (),
    *,
    model: Model | FilePath | None = None,
    people: TableLike | None = None,
    includes_start: bool | None = None,
    where: Where | None = None,
    by: str | None = None,
    screen: str | None = None,
    ppd: float | None = None,
    width: str | None = None,
    distance_cm: float | None = None,
    viewers: int = 200,
    seconds: float | None = None,
    within_s: float = 3.0,
    seed: int = 0,
) -> Comparison:
    """Measure how much attention regions get on versions of a design.

    Args:
        images: Images, folders of them, or a mapping from names to images. An image may also be an
            HTML, SVG or PDF file, or a web address.
        regions: What `read_regions` takes. Without any, web pages and documents bring their own.
        model: A model, its name or its file. It is `lite` by default, and none if `people` are
            given.
        people: Recorded fixations, as a table, a frame or a data set. Give `model` too for both.
        includes_start: Whether each recorded scanpath begins with an imposed fixation. By default
            the data set says.
        where: Conditions that trials must meet, such as "task=search", as in `Dataset.where`.
        by: A column of the people's trials. Each of its values is a group with a panel of its own.
        screen: "desktop", "laptop" or "phone": the screen whose width the image fills.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        width: The true width, such as "300px" on a screen or "21cm" on paper.
        distance_cm: From how many centimetres a `width` on paper is seen.
        viewers: How many viewers to simulate.
        seconds: How long viewers look at each screen: by default 5, or as long as the people did.
        within_s: The seconds within which a region must be looked at to count as seen.
        seed: Fixes every random choice.
    """
    check_number("within_s", within_s, 0, MAX_SECONDS, above=True)
    if seconds is not None:
        check_number("seconds", seconds, 0, MAX_SECONDS, above=True)
    if not isinstance(model, Model) and (model is not None or people is None):
        model = load_model() if model is None else load_model(model)
    if people is None and (by is not None or where is not None):
        raise InputError("by and where choose among recorded people; give people too")
    table = None if people is None else People.open(people)
    if table and includes_start is not None:
        table = replace(table, includes_start=includes_start)
    table = table.where(where) if table and where is not None else table
    placement = Placement(screen=screen, ppd=ppd, width=width, distance_cm=distance_cm)
    named_images = name_images(images)
    placement = Placement(ppd=table.ppd) if table and placement == Placement() else placement
    placement = placement.suited_to(named_images.values())
    versions = read_versions(named_images, regions, placement)
    layouts = {version.name: version.layout for version in versions}
    recorded = match_people(table, layouts, files=named_images, by=by) if table else None
    # Where the people's clock begins at their first free fixation, the model's does too.
    with_start = recorded is None or recorded.clock_includes_start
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
            paths = simulated_viewers(
                model,
                version.pixels,
                version.layout,
                viewers=viewers,
                seconds=seconds,
                timed=timed,
                with_start=with_start,
                seed=seed,
            )
            looks = Looks.of(paths.items(), timed=timed, includes_start=with_start)
            panels.append(Panel(version, model.name, looks))
        if recorded:
            until = allowed * version.layout.screens
            for source, looks in recorded.looks(version.name, timed=timed, until=until).items():
                panels.append(Panel(version, source, looks, is_recorded=True))
    return Comparison(
        panels=panels,
        timed=timed,
        within=_on_clock(within_s, timed),
        seconds=seconds,
        screen=placement.screen,
        seed=seed,
        model=model,
        people=recorded,
    )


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
