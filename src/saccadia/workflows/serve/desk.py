"""The designs on the local page, with their regions, and the work that is kept for each."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from threading import RLock
from typing import IO, Any

import numpy as np

from saccadia.analysis.comparison import Comparison, compare
from saccadia.analysis.comparison.versions import check_total_pixels
from saccadia.analysis.found_regions import Marked, follow_regions, suggest_regions
from saccadia.analysis.placement import DEFAULT_SCREEN, Placement
from saccadia.analysis.regions import Region, read_regions
from saccadia.data.stimuli import displayed_size
from saccadia.designs.browser import Browser
from saccadia.designs.design import Design
from saccadia.designs.sizes import is_phone_screenshot
from saccadia.designs.sources import Document, unused_name
from saccadia.designs.web import Reach
from saccadia.display.report import render_report
from saccadia.errors import InputError
from saccadia.limits import MAX_SERVED_VERSIONS
from saccadia.models import Model
from saccadia.progress import describe
from saccadia.workflows.serve.drops import save_drop, typed_address

AUTO, PAPER = "auto", "paper"


@dataclass(frozen=True, kw_only=True)
class ViewOptions:
    """A preset, `AUTO` or `PAPER`; a true width; and whether dropped pages may go online."""

    screen: str = AUTO
    width: str = ""
    online: bool = False

    def placement(self, first: Path | Document | None) -> Placement:
        """The geometry. An automatic screen is the one that suits the `first` design."""
        screen: str | None = None if self.screen == PAPER else self.screen
        if screen == AUTO:
            is_pdf = isinstance(first, Document) and first.kind == "pdf"
            is_phone = isinstance(first, Path) and is_phone_screenshot(displayed_size(first))
            is_printed = not self.width.strip().lower().endswith("px") if self.width else is_pdf
            screen = None if is_printed else "phone" if is_phone else DEFAULT_SCREEN
        return Placement(screen=screen, width=self.width or None)


@dataclass(frozen=True)
class _Origin:
    """Where a version came from. A dropped one has the `folder` of its drop."""

    name: str
    source: Path | Document
    folder: Path | None

    @property
    def is_laid_out(self) -> bool:
        """Whether a browser draws it, so that its very pixels depend on the settings."""
        return isinstance(self.source, Document) and self.source.kind != "pdf"


@dataclass(frozen=True, eq=False)
class _Sheet:
    """One version: how it was drawn and viewed, and its regions."""

    origin: _Origin
    design: Design
    viewed: Comparison
    regions: list[Region] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.origin.name

    @property
    def marked(self) -> Marked:
        return self.design, self.regions


class Desk:
    """One user's versions. A change takes effect whole or not at all, and one at a time."""

    def __init__(
        self,
        model: Model,
        browser: Browser,
        folder: Path,
        *,
        viewers: int,
        seconds: float,
        seed: int,
    ) -> None:
        self._browser, self._folder = browser, folder.resolve()
        self._options: dict[str, Any] = {"viewers": viewers, "seconds": seconds, "seed": seed}
        self._options["model"] = model
        self._sheets: list[_Sheet] = []
        self._choices, self._placement = ViewOptions(), Placement()
        self._progress: dict[str, Any] | None = None
        self._edition = 0
        self._drops = count()
        self._lock = RLock()
        # A blank checks the options, and loads what the first design would otherwise wait for.
        blank = Design(np.zeros((90, 144, 3), np.uint8))
        render_report(self._view("blank", blank, Placement(screen=DEFAULT_SCREEN)))

    def state(self) -> dict[str, Any]:
        """All that the page shows around the report. `edition` changes with the report."""
        return {
            "edition": self._edition,
            "progress": self._progress,
            "choices": asdict(self._choices),
            "screen": self._placement.screen or PAPER,
            "versions": [
                {
                    "name": sheet.name,
                    "layout": sheet.viewed.versions[0].layout.describe(),
                    "isAddress": sheet.origin.folder is None,
                    "isWithheld": sheet.design.is_withheld,
                    "faults": sheet.design.faults,
                }
                for sheet in self._sheets
            ],
        }

    def report(self) -> str:
        """The report's HTML, with the regions as they now are."""
        sheets = self._sheets
        if not sheets:
            raise InputError("there is no report until a design is added")
        panels = []
        for sheet, others in zip(sheets, suggest_regions([s.marked for s in sheets]), strict=True):
            (panel,) = sheet.viewed.panels
            version = replace(panel.version, regions=sheet.regions, suggestions=others)
            panels.append(replace(panel, version=version))
        return render_report(replace(sheets[0].viewed, panels=panels))

    def drop(self, files: Iterable[tuple[str, IO[bytes]]], replacing: str | None = None) -> None:
        """Add the designs among named `files`. The first takes the place of `replacing`."""
        with self._working():
            folder = self._folder / str(next(self._drops))
            try:
                self._add(save_drop(files, folder), folder, replacing)
            except (InputError, OSError) as error:  # the user knows the files by their own names
                raise InputError(describe(error).replace(str(folder / "_")[:-1], "")) from None

    def visit(self, address: str, replacing: str | None = None) -> None:
        """Add the page at `address`, or put it in the place of `replacing`."""
        with self._working():
            self._add(typed_address(address), None, replacing)

    def reload(self, name: str) -> None:
        """Draw a version again, as its address now shows it."""
        with self._working():
            origin = self._sheets[self._index(name)].origin
            self._add({name: origin.source}, origin.folder, name)

    def remove(self, name: str) -> None:
        with self._working():
            gone = self._sheets[self._index(name)]
            self._commit([sheet for sheet in self._sheets if sheet is not gone])

    def choose(self, choices: ViewOptions) -> None:
        """Draw and view every version again under other settings."""
        with self._working():
            placement = choices.placement(self._sheets[0].origin.source if self._sheets else None)
            is_moved = placement != self._placement
            stale = [sheet for sheet in self._sheets if is_moved or sheet.origin.is_laid_out]
            fresh = self._prepare([sheet.origin for sheet in stale], placement, choices)
            renewed = {
                old: replace(new, regions=follow_regions(new.design, [old.marked]))
                for old, new in zip(stale, fresh, strict=True)
            }
            self._choices, self._placement = choices, placement
            self._commit([renewed.get(sheet, sheet) for sheet in self._sheets])

    def mark(self, regions: Mapping[str, Any], edition: int) -> None:
        """Keep the regions that were edited in the report of this `edition`."""
        with self._lock:
            if edition != self._edition:
                raise InputError("the versions have changed since, so that edit was not kept")
            placed = read_regions(regions, [sheet.name for sheet in self._sheets])
            self._sheets = [replace(sheet, regions=placed[sheet.name]) for sheet in self._sheets]

    def _add(
        self, sources: Mapping[str, Path | Document], folder: Path | None, replacing: str | None
    ) -> None:
        kept = list(self._sheets)
        place = len(kept) if replacing is None else self._index(replacing)
        replaced = [] if replacing is None else [kept.pop(place)]
        if len(kept) + len(sources) > MAX_SERVED_VERSIONS:
            raise InputError(f"the page holds at most {MAX_SERVED_VERSIONS} versions")
        origins: list[_Origin] = []
        for name, source in sources.items():
            taken = (each.name for each in (*(sheet.origin for sheet in kept), *origins))
            origins.append(_Origin(unused_name(name, taken), source, folder))
        placement = self._placement if kept else self._choices.placement(origins[0].source)
        added: list[_Sheet] = []
        for new in self._prepare(origins, placement, self._choices):
            earlier = [sheet.marked for sheet in replaced + kept + added]
            added.append(replace(new, regions=follow_regions(new.design, earlier)))
        check_total_pixels(sheet.design for sheet in kept + added)
        self._placement = placement
        self._commit([*kept[:place], *added, *kept[place:]])

    def _prepare(
        self, origins: list[_Origin], placement: Placement, choices: ViewOptions
    ) -> list[_Sheet]:
        """Draw and view designs two at a time, so that one uses the cores while the other waits."""
        steps = count()
        opened: list[Design] = []

        def announce(doing: str) -> None:
            self._progress = {"doing": doing, "fraction": next(steps) / (2 * len(origins) + 1)}

        def prepare(origin: _Origin) -> _Sheet:
            own = placement.suited_to([origin.source])
            announce(f"Opening {origin.name}")
            reach = Reach(online=choices.online, folder=origin.folder)
            opened.append(design := own.open(origin.source, self._browser, reach=reach))
            check_total_pixels(opened)
            announce(f"Simulating viewers of {origin.name}")
            return _Sheet(origin, design, self._view(origin.name, design, own))

        with ThreadPoolExecutor(2) as threads:
            return list(threads.map(prepare, origins))

    def _view(self, name: str, design: Design, placement: Placement) -> Comparison:
        bare = Design(design.pixels, width_cm=design.width_cm)
        return compare({name: bare}, **asdict(placement), **self._options)

    def _index(self, name: str) -> int:
        names = [sheet.name for sheet in self._sheets]
        if name not in names:
            raise InputError(f"there is no version named {name}")
        return names.index(name)

    def _commit(self, sheets: list[_Sheet]) -> None:
        self._sheets = sheets
        self._edition += 1

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Hold the desk for one change, and then delete the files that no version needs."""
        with self._lock:
            self._progress = {"doing": "Reading the files", "fraction": 0}
            try:
                yield
            finally:
                self._progress = None
                needed = {sheet.origin.folder for sheet in self._sheets}
                for folder in set(self._folder.iterdir()) - needed:
                    shutil.rmtree(folder, ignore_errors=True)
