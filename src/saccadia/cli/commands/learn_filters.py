from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saccadia.cli import options

EXAMPLE = "saccadia learn-filters photos/ --out filters.safetensors"


def command(
    sources: Annotated[
        list[Path], Argument(help="Photos and folders of them or, with --split, data sets.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The filters' file.")] = Path(
        "filters.safetensors"
    ),
    split: Annotated[
        str | None, Option(help="Use this split of each data set, at the set's own ppd.")
    ] = None,
    ppd: options.Ppd = None,
    working_ppd: Annotated[
        float, Option(help="The scale at which patches are cut, as in the model.")
    ] = 20.0,
    patches: Annotated[int, Option(help="Patches in all, shared equally among photos.")] = 120_000,
    side_px: Annotated[int, Option(help="A patch's width and height.")] = 8,
    count: Annotated[
        int | None, Option(help="Filters to learn. By default one per value in a patch.")
    ] = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Learn sparse filters for wang2011 from your photos."""
    from saccadia.workflows.learn_filters import learn_filters

    filters = learn_filters(
        sources,
        out,
        split=split,
        ppd=ppd,
        working_ppd=working_ppd,
        patches=patches,
        side_px=side_px,
        count=count,
        seed=seed,
        overwrite=overwrite,
    )
    print(f"Wrote {len(filters)} filters to {out}, with a picture of their bases beside it.")
    print(f"Use them with --model wang2011 --set filters={out}")
