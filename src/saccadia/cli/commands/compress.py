from pathlib import Path
from typing import Annotated

from typer import Option

from saccadia.cli import options


def command(
    image: options.ImageFile,
    out: Annotated[Path, Option(metavar="FILE", help="The result: a .jpg or .webp file.")],
    quality: Annotated[int, Option(help="The encoder's quality, from 1 to 100.")] = 80,
    coverage: Annotated[
        float, Option(help="Share of the predicted fixations that stays sharp; less saves more.")
    ] = 0.95,
    quality_map: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Also write quantiser offsets per block for a video encoder: "
            ".txt for SVT-AV1's --roi-map-file, or .csv.",
        ),
    ] = None,
    model: options.ModelName = None,
    settings: options.Settings = None,
    ppd: options.Ppd = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Save bytes by blurring where few people will look."""
    from saccadia.workflows.foveate import compress_file

    result = compress_file(
        options.chosen_model(model, settings),
        image,
        out,
        ppd,
        quality=quality,
        coverage=coverage,
        quality_map=quality_map,
        overwrite=overwrite,
    )
    size = len(result.content)
    print(
        f"Wrote {out}: {size:,} bytes. That saves {result.plain_bytes - size:,} "
        f"({result.saving:.1%}) of the {result.plain_bytes:,} without foveation; "
        f"the input has {image.stat().st_size:,}."
    )
    if quality_map is not None:
        print(f"Wrote {quality_map}.")
