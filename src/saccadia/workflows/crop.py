"""Images and clips, cropped to another shape around what people look at."""

import logging
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from saccadia.analysis.cropping import crop_box
from saccadia.clips import CLIP_SUFFIXES, Box, find_media, is_clip
from saccadia.clips.encoding import CONTAINERS, Encoding
from saccadia.errors import InputError, check_number
from saccadia.files import FilePath, claim, record_of
from saccadia.models import Model
from saccadia.models.identity import describe_model
from saccadia.progress import describe, track
from saccadia.workflows.stills import read_for, record_still, write_still

NEARLY_LOSSLESS = Encoding(crf=18)
_KEPT_SUFFIXES = (".avif", ".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp", *CONTAINERS)
_log = logging.getLogger(__name__)


def crop_file(
    model: Model,
    source: FilePath,
    aspect: float,
    out: FilePath,
    ppd: float | None = None,
    *,
    encoding: Encoding = NEARLY_LOSSLESS,
    overwrite: bool = False,
) -> Box | None:
    """Crop an image or a clip to `aspect`, its width over its height, and return an image's box.

    `ppd` is pixels per degree; by default the longer side spans 33°. `encoding` is for a clip.
    """
    check_number("aspect", aspect, 0, above=True)
    with claim(out, record_of(out), overwrite=overwrite, inputs=[source]):
        if is_clip(source):
            _crop_clip(model, source, aspect, out, ppd, encoding)
            return None
        pixels = read_for(source, out)
        x, y, width, height = box = crop_box(pixels, aspect, ppd=ppd, model=model)
        write_still(pixels[y : y + height, x : x + width], out)
        record_still(source, out, pixels, ppd, **describe_model(model), aspect=aspect, box=box)
        return box


def crop_files(
    model: Model,
    sources: Iterable[FilePath],
    aspect: float,
    out: FilePath,
    ppd: float | None = None,
    *,
    encoding: Encoding = NEARLY_LOSSLESS,
    overwrite: bool = False,
) -> tuple[list[Path], dict[str, str]]:
    """`crop_file` for files and all under folders, each to its own name in the folder `out`.

    Returns the files written, and why each of the others failed.
    """
    check_number("aspect", aspect, 0, above=True)
    found = find_media(sources, skip=Path(out))
    results = {name: Path(out, name + added_suffix(path)) for name, path in found.items()}
    records = map(record_of, results.values())
    failures = {}
    with claim(*results.values(), *records, overwrite=overwrite, inputs=found.values()):
        for name in track(found, "Cropping"):
            try:
                crop_file(model, found[name], aspect, results[name], ppd, encoding=encoding)
            except (InputError, OSError) as error:
                _log.warning("Failed %s: %s", name, failures.setdefault(name, describe(error)))
    return [path for name, path in results.items() if name not in failures], failures


def added_suffix(source: Path) -> str:
    """What to add to a file's name for its crop, where its own format is not written."""
    if source.suffix.lower() in _KEPT_SUFFIXES:
        return ""
    if not is_clip(source):
        return ".png"
    return ".mkv" if source.suffix.lower() in CLIP_SUFFIXES else ".mp4"


def _crop_clip(
    model: Model,
    path: FilePath,
    aspect: float,
    out: FilePath,
    ppd: float | None,
    encoding: Encoding,
) -> None:
    from saccadia.analysis.video.framing import clip_boxes
    from saccadia.clips.frames import Picture, cropped
    from saccadia.clips.writing import write_clip
    from saccadia.workflows.clips import open_for, record_clip, tracked

    clip = open_for(path, out, ppd, encoding)
    boxes = clip_boxes(tracked(clip, "Cropping"), aspect, model, ppd)
    framed = zip(boxes, clip.frames(), strict=True)  # a second reading, so that no frame is held
    pictures = (Picture(frame, cropped(frame.planes(), box)) for box, frame in framed)
    write_clip(clip, pictures, out, encoding)
    record_clip(clip, out, model, ppd, aspect=aspect, **asdict(encoding))
