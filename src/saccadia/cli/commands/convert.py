from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saccadia.cli import studies
from saccadia.cli.options import Overwrite
from saccadia.errors import InputError

EXAMPLE = "saccadia convert *.asc --images study/stimuli --out study/fixations.csv"


def command(
    exports: Annotated[
        list[Path],
        Argument(help="From EyeLink, Tobii, SMI, Gazepoint, Pupil, RealEye or COCO, or any table."),
    ],
    out: Annotated[Path, Option(help="The CSV file to write.")],
    keep: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Carry along a column, a trial variable or a message's time, or all columns and "
            "variables with all; may be repeated.",
        ),
    ] = None,
    start: studies.Start = None,
    end: studies.End = None,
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
    placement: studies.Placement = None,
    image_rect: studies.ImageRect = None,
    eye: Annotated[str, Option(help="left or right, where both were recorded.")] = "left",
    column: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE=NAME",
            help="Name the column of image, subject, trial, eye, order, onset, x, y or duration, "
            "or say that there is none.",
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
    origin: Annotated[
        str, Option(help="Where it counts from: top-left, or with y rising, bottom-left or centre.")
    ] = "top-left",
    encoding: Annotated[
        str | None, Option(help="The files' code page, such as cp1251, if it is not Western.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert eye trackers' exports to one fixation table, with their trials and times."""
    from saccadia.workflows.convert import convert

    count = convert(
        exports,
        out,
        display=studies.display(
            screen_px=screen_px,
            image_px=image_px,
            images=images,
            image_rect=image_rect,
            placement=placement,
        ),
        eye=eye,
        columns=dict(map(_parse_column, column or [])),
        keep=keep or (),
        start=start,
        end=end,
        image=image,
        subject=subject,
        duration_unit=duration_unit,
        fractions=fractions,
        origin=origin,
        encoding=encoding,
        overwrite=overwrite,
    )
    print(f"Wrote {count:,} fixations to {out}")


def _parse_column(text: str) -> tuple[str, str | None]:
    role, _, name = text.partition("=")
    if not name.strip():
        raise InputError(f"--column takes ROLE=NAME, like image=Stimulus, not {text!r}")
    return role.strip().lower(), None if name == "none" else name
