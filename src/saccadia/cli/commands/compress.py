from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from saccadia.cli import clips, options

EXAMPLE = "saccadia compress photo.jpg --out small.webp"


def command(
    context: Context,
    source: Annotated[Path, Argument(help="An image or a clip.")],
    out: Annotated[
        Path,
        Option(metavar="FILE", help="The result: .jpg, .webp or .avif; or .mp4, .mov or .mkv."),
    ],
    quality: Annotated[int, Option(help="An image's quality, from 1 to 100.")] = 80,
    coverage: Annotated[
        float, Option(help="Share of an image's fixations that stays sharp; less saves more.")
    ] = 0.95,
    codec: clips.Codec = "h264",
    crf: Annotated[
        float | None,
        Option(help="A clip's quality where people look; lower is better. By default 23 in H.264."),
    ] = None,
    preset: clips.Preset = None,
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
    """Make a smaller image or clip, with its bytes spent where people look."""
    from saccadia.clips import is_clip
    from saccadia.workflows.compress import STILL_FORMATS, compress_clip, compress_file

    job = options.chosen_model(model, settings), source, out, ppd
    wants_first_frame = source.suffix.lower() == ".gif" and out.suffix.lower() in STILL_FORMATS
    if is_clip(source) and not wants_first_frame:
        clips.refuse(context, "quality", "coverage", reason="is for images; a clip takes --crf")
        clips.stop_cleanly(context)
        compress_clip(
            *job, codec=codec, crf=crf, preset=preset, quality_map=quality_map, overwrite=overwrite
        )
        print(
            f"Wrote {out}: {out.stat().st_size:,} bytes; the input has {source.stat().st_size:,}."
        )
    else:
        clips.refuse(
            context, "codec", "crf", "preset", reason="is for clips; an image takes --quality"
        )
        result = compress_file(
            *job, quality=quality, coverage=coverage, quality_map=quality_map, overwrite=overwrite
        )
        size = len(result.content)
        print(
            f"Wrote {out}: {size:,} bytes. That saves {result.plain_bytes - size:,} "
            f"({result.saving:.1%}) of the {result.plain_bytes:,} without foveation; "
            f"the input has {source.stat().st_size:,}."
        )
    if quality_map is not None:
        print(f"Wrote {quality_map}.")
