from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Option

from saccadia.cli import options

EXAMPLE = "saccadia reproduce raj2005 photos/ --ppd 60 --out raj"


def command(
    images: Annotated[
        list[Path], Argument(help="Images and folders of them, best van Hateren's .iml files.")
    ],
    out: options.OutFolder,
    repeats: Annotated[int, Option(help="Paths of tile and of uniform per image.")] = 5,
    settings: options.Settings = None,
    ppd: options.Ppd = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Raj et al. 2005: contrast statistics, and fixations against the exhaustive optimum."""
    from saccadia.models.raj2005 import Raj2005
    from saccadia.workflows.raj2005 import reproduce

    model = cast(Raj2005, options.chosen_model("raj2005", settings))
    results = reproduce(
        images, out, model=model, ppd=ppd, repeats=repeats, seed=seed, overwrite=overwrite
    )
    print(f"{'':<56}{'ours':>7}  paper")
    for quantity, ours, paper in results.select("quantity", "ours", "paper").iter_rows():
        print(f"{quantity:<56}{ours:7.3f}  {paper}".rstrip())
    print(f"Wrote tables and Figs. 1 to 7 to {out}")
