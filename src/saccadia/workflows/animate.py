"""An image file to an animation of a simulated or a recorded scanpath, with its record."""

import logging
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from saccadia.analysis.pages import lay_out, simulate_page
from saccadia.display.animation import DEFAULT_SIDE, animate_scanpath, check_animation
from saccadia.errors import check_choice
from saccadia.files import claim, record_of, write_record
from saccadia.geometry import announce_assumed
from saccadia.images import Pixels, is_ppd_assumed, read_image
from saccadia.models import Model
from saccadia.models.identity import describe_model
from saccadia.scanpath import Scanpath

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Animation:
    """Where an animation comes from and goes, with the options of `animate_scanpath`."""

    image: Path
    out: Path
    _: KW_ONLY
    ppd: float | None = None
    screen: str | None = None
    foveated: bool = False
    side: int = DEFAULT_SIDE
    overwrite: bool = False

    def __post_init__(self) -> None:
        check_animation(self.out, self.side)

    def of_model(self, model: Model, **simulation: Any) -> None:
        """Write one simulated viewer, under the options of `simulate_page`."""
        with self._claim():
            pixels = read_image(self.image)
            gaze = simulate_page(
                model,
                pixels,
                ppd=self.ppd,
                screen=self.screen,
                viewers=1,
                heatmap=False,
                **simulation,
            )
            facts = describe_model(model) | simulation
            self._write(pixels, gaze.paths[0], facts)

    def of_person(self, table: Path, subject: str | None = None) -> None:
        """Write one subject of a fixation table, by default its first on this image."""
        from saccadia.analysis.comparison.recordings import People, match_people

        with self._claim(table):
            pixels, name = read_image(self.image), self.image.name
            layouts = {name: lay_out(pixels, ppd=self.ppd, screen=self.screen)}
            paths = match_people(People.open(table), layouts).paths[name]
            subject = check_choice("subject", subject or next(iter(paths)), paths)
            self._write(pixels, paths[subject], {"people": table, "subject": subject})

    def _claim(self, table: Path | None = None) -> AbstractContextManager[None]:
        outputs = self.out, record_of(self.out)
        return claim(*outputs, overwrite=self.overwrite, inputs=[self.image, table])

    def _write(self, pixels: Pixels, path: Scanpath, facts: dict[str, Any]) -> None:
        layout = lay_out(pixels, ppd=self.ppd, screen=self.screen)
        _log.info("%s is %s.", self.image.name, layout.describe())
        if self.screen is None and is_ppd_assumed(pixels, self.ppd):
            announce_assumed([layout.ppd], "`ppd` or `screen`")
        animate_scanpath(
            pixels,
            path,
            self.out,
            ppd=self.ppd,
            screen=self.screen,
            foveated=self.foveated,
            side=self.side,
        )
        write_record(record_of(self.out), image=self.image, **vars(layout), **facts)
