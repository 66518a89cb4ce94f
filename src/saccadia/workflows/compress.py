"""Smaller files, whose bytes are spent where people are predicted to look."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from saccadia.analysis import compression
from saccadia.analysis.video.offsets import clip_offsets
from saccadia.arrays import Array
from saccadia.clips.encoding import Encoding
from saccadia.errors import check_choice
from saccadia.files import FilePath, claim, record_of, write_bytes
from saccadia.models import Model
from saccadia.models.identity import describe_model
from saccadia.workflows.quality_map import block_of, write_offsets, write_quality_map
from saccadia.workflows.stills import read_for, record_still

if TYPE_CHECKING:
    from saccadia.clips.reading import Clip

STILL_FORMATS = {".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp", ".avif": "avif"}


def compress_file(
    model: Model,
    image: FilePath,
    out: FilePath,
    ppd: float | None = None,
    *,
    quality: int = compression.DEFAULT_QUALITY,
    coverage: float = compression.DEFAULT_COVERAGE,
    quality_map: FilePath | None = None,
    overwrite: bool = False,
) -> compression.Compressed:
    """Write `compress`'s JPEG, WebP or AVIF, by the suffix of `out`, and a `quality_map`."""
    kind = STILL_FORMATS[check_choice("output suffix", Path(out).suffix.lower(), STILL_FORMATS)]
    _check_map(quality_map)
    with claim(out, record_of(out), quality_map, overwrite=overwrite, inputs=[image]):
        pixels = read_for(image, out)
        result = compression.compress(
            pixels, ppd, model=model, format=kind, quality=quality, coverage=coverage
        )
        write_bytes(out, result.content)
        if quality_map is not None:
            write_quality_map({0: result.heat}, result.size, quality_map)
        settings = describe_model(model) | {"quality": quality, "coverage": coverage}
        sizes = {"bytes": len(result.content), "plain_bytes": result.plain_bytes}
        record_still(image, out, pixels, ppd, **settings, **sizes)
    return result


def compress_clip(
    model: Model,
    clip: FilePath,
    out: FilePath,
    ppd: float | None = None,
    *,
    codec: str = "h264",
    crf: float | None = None,
    preset: str | None = None,
    quality_map: FilePath | None = None,
    overwrite: bool = False,
) -> None:
    """Encode a clip with full quality where people look, and with less elsewhere.

    Args:
        model: The model that predicts the gaze.
        clip: The video file.
        out: The `.mp4`, `.mov` or `.mkv` file to write.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        codec: "h264", "hevc" or "av1".
        crf: The constant rate factor where people look; lower is better. By default it is the
            encoder's own.
        preset: The encoder's trade of speed against size; by default its own.
        quality_map: A `.txt` or `.csv` file for the quantiser's offsets.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    from saccadia.clips.frames import Picture
    from saccadia.clips.writing import write_clip
    from saccadia.workflows.clips import open_for, record_clip, tracked

    encoding = Encoding(codec=codec, crf=crf, preset=preset)
    _check_map(quality_map)
    with (
        claim(out, record_of(out), quality_map, overwrite=overwrite, inputs=[clip]),
        TemporaryDirectory() as folder,
    ):
        source, av1_map = open_for(clip, out, ppd, encoding), None
        if codec == "av1":
            av1_map = Path(folder, "map.txt")
            _write_map(model, source, ppd, av1_map)
            pictures = (Picture(frame, frame.planes()) for frame in tracked(source, "Compressing"))
        else:
            maps = clip_offsets(tracked(source, "Compressing"), model, ppd)
            pictures = (Picture(frame, frame.planes(), offsets) for frame, offsets in maps)
        write_clip(source, pictures, out, encoding, av1_map=av1_map)
        if quality_map is not None:
            _write_map(model, source, ppd, quality_map)
        record_clip(source, out, model, ppd, **asdict(encoding), bytes=Path(out).stat().st_size)


def _check_map(path: FilePath | None) -> None:
    if path is not None:
        check_choice("quality map suffix", Path(path).suffix.lower(), (".txt", ".csv"))


def _write_map(model: Model, clip: "Clip", ppd: float | None, path: FilePath) -> None:
    from saccadia.workflows.clips import tracked

    def changes() -> Iterator[tuple[int, Array]]:
        last = None
        maps = clip_offsets(tracked(clip, "Mapping"), model, ppd, block_px=block_of(path))
        for number, (_, offsets) in enumerate(maps):
            if offsets is not last:
                yield number, (last := offsets)

    write_offsets(changes(), clip.size, path)
