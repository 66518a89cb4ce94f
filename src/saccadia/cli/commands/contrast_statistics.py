from pathlib import Path
from typing import Annotated

from typer import Option

from saccadia.cli import options

EXAMPLE = "saccadia contrast-statistics photos/ --ppd 60 --out contrast"


def command(
    images: options.Images,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also write the fits and four figures here.")
    ] = None,
    patch_deg: Annotated[
        float, Option(help="A patch's diameter in degrees.", show_default="0.533")
    ] = 32 / 60,
    ppd: options.Ppd = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Measure how blur hides contrast in your images: the k of raj2005."""
    from saccadia.workflows.raj2005 import measure_files

    statistics = measure_files(images, out, ppd=ppd, patch_deg=patch_deg, overwrite=overwrite)
    print(f"{statistics.contrasts.shape[1]:,} patches of {patch_deg:.3g}°")
    for source, line in ("modes", statistics.from_modes), ("spreads", statistics.from_spreads):
        print(f"k from the {source}: {line.slope:.4f} (R² = {line.r_squared:.3f})")
    print(f"k from both: {statistics.k:.4f}")
    print(f"Use it with --model raj2005 --set k={statistics.k:.4f} --set patch_deg={patch_deg:.4g}")
