"""What drawing a document gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NoReturn, TypeAlias

from saccadia.errors import InputError
from saccadia.images import Pixels

Box: TypeAlias = tuple[float, float, float, float]  # x, y, width and height, in pixels


@dataclass(frozen=True)
class Element:
    """A visible part of a design.

    `kind` is logo, navigation, headline, heading, text, button or picture. `marks` are what would
    tell it in another version if its words changed: its id, its classes or its picture's file.
    """

    kind: str
    text: str
    box: Box
    marks: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Design:
    """An image, and what its document says about it.

    `selected` has the boxes that each CSS selector matched, `width_cm` is the printed width if
    the file states one, and `faults` are reasons why it may not look as it should.
    """

    pixels: Pixels = field(repr=False)
    elements: tuple[Element, ...] = ()
    selected: Mapping[str, list[Box]] = field(default_factory=dict)
    width_cm: float | None = None
    faults: tuple[str, ...] = ()
    is_withheld: bool = False  # whether it asked for something from the web, and was kept offline


def refuse_without_extra(job: str) -> NoReturn:
    """Say how to install what `job` needs."""
    raise InputError(
        f'{job} needs the "pages" extra; in Saccadia\'s folder, run: pip install ".[pages]"'
    ) from None
