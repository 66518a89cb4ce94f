"""Where a design is seen: filling a screen, in a slot on one, or on paper."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from saccadia.analysis.pages import SCREENS, PageLayout, lay_out
from saccadia.designs.browser import Browser
from saccadia.designs.design import Design
from saccadia.designs.pdf import draw_pdf
from saccadia.designs.sizes import parse_width
from saccadia.designs.sources import Document, as_document
from saccadia.designs.web import ANYWHERE, Reach, Viewport, draw_page
from saccadia.errors import InputError, check_choice, check_number
from saccadia.geometry import Screen, is_page
from saccadia.images import ImageLike, as_pixels, size_of

DEFAULT_SCREEN = "laptop"  # for what can only be on a screen
READING_DISTANCE_CM = 40.0


@dataclass(frozen=True, kw_only=True)
class Placement:
    """The geometry that a user gives, which may be none.

    `screen` names a preset, and `ppd` is pixels per degree. `width` is a true width with its unit:
    "300px" on the screen, or "21cm" on paper, seen from `distance_cm`.
    """

    screen: str | None = None
    ppd: float | None = None
    width: str | None = None
    distance_cm: float | None = None

    def __post_init__(self) -> None:
        if self.screen is not None:
            check_choice("screen", self.screen, SCREENS)
        if self.ppd is not None:
            check_number("ppd", self.ppd, 0, above=True)
            if self.screen or self.width:
                raise InputError(f"give either a {'screen' if self.screen else 'width'} or ppd")
        if self._width_in("cm") and self.screen:
            raise InputError("a width on paper needs no screen; on a screen, give the width in px")
        if self.distance_cm is not None:
            check_number("distance_cm", self.distance_cm, 0, above=True)
            if self.screen or self.ppd or self._width_in("px"):
                raise InputError("distance_cm is for paper, and cannot go with a screen or ppd")

    def suited_to(self, sources: Iterable[object]) -> "Placement":
        """With the default screen, where none is named but a web page or a banner needs one."""
        has_page = any(each and each.kind == "html" for each in map(as_document, sources))
        needs_screen = self._width_in("px") or (has_page and self == Placement())
        return replace(self, screen=self.screen or DEFAULT_SCREEN) if needs_screen else self

    def open(
        self,
        source: ImageLike | Document | Design,
        browser: Browser,
        selectors: Collection[str] = (),
        reach: Reach = ANYWHERE,
    ) -> Design:
        """Read an image or draw a document, and find what `selectors` match in it."""
        if isinstance(source, Design):
            return source
        document = as_document(source)
        if document is None:
            assert not isinstance(source, Document)
            return Design(as_pixels(source))
        if document.kind == "pdf":
            return draw_pdf(document.path, document.page)
        screen, height = SCREENS[self.screen or DEFAULT_SCREEN]
        slot = self._width_in("px")
        window = Viewport(
            size=(round(slot or screen.width_px), height),
            is_phone=self.screen == "phone",
            is_chosen=self.screen is not None,
            is_slot=slot is not None,
        )
        return draw_page(browser, document, window, selectors, reach)

    def lay_out(self, design: Design) -> PageLayout:
        """How `design` meets the eye. Paper is seen whole, by default from its diagonal away."""
        width_cm, (width, height) = self._printed_width(design), size_of(design.pixels)
        if width_cm is None:
            if self.distance_cm is not None:
                raise InputError("distance_cm needs a width on paper, such as 21cm")
            slot = self._width_in("px")
            screen = self.screen or (DEFAULT_SCREEN if slot else None)
            return lay_out(design.pixels, ppd=self.ppd, screen=screen, width_px=slot)
        diagonal_cm = width_cm * math.hypot(1, height / width)
        distance_cm = self.distance_cm or max(READING_DISTANCE_CM, diagonal_cm)
        paper = Screen(width_px=width, width_cm=width_cm, distance_cm=distance_cm)
        return PageLayout((width, height), paper.ppd, height)

    def is_assumed(self, design: Design) -> bool:
        """Whether nothing but the default geometry sets the scale of `design`."""
        return not (self.screen or self.ppd or self.width or self._printed_width(design))

    def _width_in(self, unit: str) -> float | None:
        number, own_unit = (None, None) if self.width is None else parse_width(self.width)
        return number if own_unit == unit else None

    def _printed_width(self, design: Design) -> float | None:
        """The given width, else the file's own, unless the file is a long page to scroll."""
        if self.screen or self.ppd or self.width:
            return self._width_in("cm")
        scrolls = is_page(size_of(design.pixels)) and self.distance_cm is None
        return None if scrolls else design.width_cm
