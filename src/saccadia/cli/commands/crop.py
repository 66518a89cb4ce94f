import math
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from saccadia.cli import clips, options
from saccadia.errors import InputError

EXAMPLE = "saccadia crop clip.mp4 --aspect 9:16 --out upright.mp4"


def command(
    context: Context,
    sources: Annotated[list[Path], Argument(help="Images, clips, and folders of them.")],
    aspect: Annotated[str, Option(metavar="W:H", help="The shape, such as 9:16, 1:1 or 1.91.")],
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE|DIR",
            help="The result, by default NAME-9x16 or the like. For several, a folder: crops.",
        ),
    ] = None,
    codec: clips.Codec = "h264",
    crf: Annotated[float, Option(help="A clip's quality; lower is better.")] = 18.0,
    preset: clips.Preset = None,
    model: options.ModelName = None,
    settings: options.Settings = None,
    ppd: options.Ppd = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Crop images and clips to another shape, keeping what people look at."""
    from saccadia.clips.encoding import Encoding
    from saccadia.workflows.crop import added_suffix, crop_file, crop_files

    clips.stop_cleanly(context)
    ratio, chosen = _ratio(aspect), options.chosen_model(model, settings)
    encoding, first = Encoding(codec=codec, crf=crf, preset=preset), sources[0]
    if len(sources) > 1 or first.is_dir() or (out and (out.is_dir() or not out.suffix)):
        out = out or Path("crops")
        written, failures = crop_files(
            chosen, sources, ratio, out, ppd, encoding=encoding, overwrite=overwrite
        )
        print(f"Wrote {len(written):,} of {len(written) + len(failures):,} crops in {out}.")
        if failures:
            raise InputError(f"{len(failures):,} could not be cropped, as named above")
        return
    shape = re.sub("[:/]", "x", aspect)
    out = out or Path(f"{first.stem}-{shape}{added_suffix(first) or first.suffix}")
    box = crop_file(chosen, first, ratio, out, ppd, encoding=encoding, overwrite=overwrite)
    print(f"Wrote {out}" + (": {2}×{3} pixels from ({0}, {1}).".format(*box) if box else "."))


def _ratio(aspect: str) -> float:
    """Width over height.

    >>> _ratio("3:4"), _ratio("1080x1080"), _ratio("1.91")
    (0.75, 1.0, 1.91)
    """
    if match := re.fullmatch(r"(\d*\.?\d+)(?:[:x/](\d*\.?\d+))?", aspect.lower()):
        width, height = float(match[1]), float(match[2] or 1)
        if height and 0 < width / height < math.inf:
            return width / height
    raise InputError(f"--aspect takes a shape like 9:16 or 1.91, not {aspect!r}")
