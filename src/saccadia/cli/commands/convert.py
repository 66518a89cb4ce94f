from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saccadia.cli.options import Overwrite, parse_numbers
from saccadia.errors import InputError


def command(
    exports: Annotated[
        list[Path],
        Argument(help="From EyeLink, Tobii, SMI, Gazepoint, Pupil or COCO-Search18, or any table."),
    ],
    out: Annotated[Path, Option(help="The CSV file to write.")],
    screen_px: Annotated[
        str | None,
        Option(
            metavar="WxH",
            help="The screen's size, for positions stored as fractions and to place images.",
        ),
    ] = None,
    image_px: Annotated[
        str | None,
        Option(metavar="WxH", help="The size of every image; positions are mapped onto it."),
    ] = None,
    images: Annotated[
        Path | None, Option(help="A folder of the images; positions are mapped onto each.")
    ] = None,
    placement: Annotated[
        str, Option(help="How images were shown: centre (own size), fit or stretch.")
    ] = "centre",
    image_rect: Annotated[
        str | None, Option(metavar="X,Y,W,H", help="Or the part of the screen that images filled.")
    ] = None,
    eye: Annotated[str, Option(help="left or right, where both were recorded.")] = "left",
    column: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE=NAME",
            help="Name the column of image, subject, trial, eye, order, x, y or duration.",
        ),
    ] = None,
    image: Annotated[str | None, Option(help="One image name for all fixations.")] = None,
    subject: Annotated[str | None, Option(help="One subject name for all fixations.")] = None,
    duration_unit: Annotated[
        str | None, Option(help="s, ms, us or ns, for a table of your own.")
    ] = None,
    fractions: Annotated[
        bool, Option("--fractions", help="A table of your own holds fractions of the screen.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Convert eye trackers' exports to one fixation table, keeping every fixation."""
    from saccadia.data import Display
    from saccadia.workflows.convert import convert

    display = Display(
        screen_px=parse_numbers("--screen-px", screen_px, "800x600") if screen_px else None,
        image_px=parse_numbers("--image-px", image_px, "800x600") if image_px else None,
        images=images,
        image_rect=parse_numbers("--image-rect", image_rect, "560,240,800,600")
        if image_rect
        else None,
        placement=placement,
    )
    count = convert(
        exports,
        out,
        display=display,
        overwrite=overwrite,
        eye=eye,
        columns=dict(map(_parse_column, column or [])),
        image=image,
        subject=subject,
        duration_unit=duration_unit,
        fractions=fractions,
    )
    print(f"Wrote {count:,} fixations to {out}")


def _parse_column(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if not name.strip():
        raise InputError(f"--column takes ROLE=NAME, like image=Stimulus, not {text!r}")
    return role.strip().lower(), name
