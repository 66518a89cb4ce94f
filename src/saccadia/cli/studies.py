"""Options that choose a study's trials, and that say how its images were shown."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from saccadia.cli.options import parse_numbers

if TYPE_CHECKING:
    from saccadia.data import Display

By = Annotated[
    str | None, Option(metavar="COLUMN", help="Compare the groups of trials in this column.")
]
Where = Annotated[
    list[str] | None,
    Option(metavar="CONDITION", help="Only trials like task=search or 'rt<900'; may be repeated."),
]
Start = Annotated[
    str | None,
    Option(metavar="WHEN", help="Count from this time in ms, or from a message, like Target+200."),
]
End = Annotated[str | None, Option(metavar="WHEN", help="Count until this time or message.")]
Placement = Annotated[
    str | None, Option(help="How images were shown: centre (own size), fit or stretch.")
]
ImageRect = Annotated[
    str | None, Option(metavar="X,Y,W,H", help="Or the part of the screen that images filled.")
]


def display(
    *,
    screen_px: str | None,
    image_rect: str | None,
    placement: str | None,
    image_px: str | None = None,
    images: Path | None = None,
) -> "Display":
    """The display that these options describe."""
    from saccadia.data import Display

    return Display(
        screen_px=parse_numbers("--screen-px", screen_px, "800x600") if screen_px else None,
        image_px=parse_numbers("--image-px", image_px, "800x600") if image_px else None,
        images=images,
        image_rect=parse_numbers("--image-rect", image_rect, "560,240,800,600")
        if image_rect
        else None,
        placement=placement,
    )
