from pathlib import Path
from typing import Annotated

from typer import Option

from saccadia.cli import options

EXAMPLE = "saccadia foveate photo.jpg --at 320,200 --ppd 40 --out seen.png"


def command(
    image: options.ImageFile,
    at: Annotated[
        list[str],
        Option(metavar="X,Y", help="A gaze point, in pixels from the top left; may be repeated."),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The view, such as seen.png.")],
    ppd: options.Ppd = None,
    half_resolution_deg: Annotated[
        float, Option(help="Distance from the gaze at which resolution halves.")
    ] = 2.3,
    cutoff_cpd: Annotated[
        float, Option(help="Finest detail seen at the gaze, in cycles per degree.")
    ] = 30.0,
    overwrite: options.Overwrite = False,
) -> None:
    """Show an image as it is seen from given gaze points."""
    points = [options.parse_numbers("--at", point, "400,300") for point in at]

    from saccadia.workflows.foveate import foveate_file

    foveate_file(
        image,
        points,
        out,
        ppd,
        half_resolution_deg=half_resolution_deg,
        cutoff_cpd=cutoff_cpd,
        overwrite=overwrite,
    )
    print(f"Wrote {out}.")
