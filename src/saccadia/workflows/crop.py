"""Images and clips, cropped to another shape around what people look at."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from saccadia.analysis.cropping import crop_box
from saccadia.clips import CLIP_SUFFIXES, Box, find_media, is_clip
from saccadia.clips.encoding import CONTAINERS, Encoding
from saccadia.errors import InputError, check_number
from saccadia.files import RECORD, FilePath, claim, record_of, write_record
from saccadia.geometry import announce_assumed
from saccadia.images import is_ppd_assumed, ppd_of
from saccadia.models import Model
from saccadia.models.identity import describe_model
from saccadia.progress import describe, track
from saccadia.workflows.stills import read_for, write_still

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
    """Crop an image or a clip to another shape, keeping what people look at.

    Args:
        model: The model that predicts the gaze.
        source: The image's or the clip's file.
        aspect: The result's width over its height, such as 9 / 16.
        out: The file to write.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        encoding: How a clip is encoded.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.

    Returns:
        An image's box, as (x, y, width, height) in pixels, or None for a clip.
    """
    check_number("aspect", aspect, 0, above=True)
    with claim(out, record_of(out), overwrite=overwrite, inputs=[source]):
        facts = _crop(model, source, aspect, out, ppd, encoding)
        write_record(record_of(out), **describe_model(model), aspect=aspect, **facts)
    _announce([facts])
    box: Box | None = facts.get("box")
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
    record, done, failures = Path(out, RECORD), {}, {}
    with claim(*results.values(), record, overwrite=overwrite, inputs=found.values()):
        for name in track(found, "Cropping"):
            try:
                done[name] = _crop(model, found[name], aspect, results[name], ppd, encoding)
            except (InputError, OSError) as error:
                failures[name] = describe(error)
                _log.warning("Failed %s: %s", name, failures[name])
        write_record(record, **describe_model(model), aspect=aspect, files=done, failed=failures)
    _announce(done.values())
    return [results[name] for name in done], failures


def added_suffix(source: Path) -> str:
    """What to add to a file's name for its crop, where its own format is not written."""
    if source.suffix.lower() in _KEPT_SUFFIXES:
        return ""
    if not is_clip(source):
        return ".png"
    return ".mkv" if source.suffix.lower() in CLIP_SUFFIXES else ".mp4"


def _crop(
    model: Model,
    path: FilePath,
    aspect: float,
    out: FilePath,
    ppd: float | None,
    encoding: Encoding,
) -> dict[str, Any]:
    """Write one crop, and return what its record holds."""
    if is_clip(path):
        from saccadia.workflows.clips.crop import crop_clip

        return crop_clip(model, path, aspect, out, ppd, encoding) | {"ppd_assumed": ppd is None}
    pixels = read_for(path, out)
    x, y, width, height = box = crop_box(pixels, aspect, ppd=ppd, model=model)
    write_still(pixels[y : y + height, x : x + width], out)
    geometry = {"ppd": ppd_of(pixels, ppd), "ppd_assumed": is_ppd_assumed(pixels, ppd)}
    return {"image": os.fspath(path), "box": box, **geometry}


def _announce(records: Iterable[dict[str, Any]]) -> None:
    if assumed := [facts["ppd"] for facts in records if facts["ppd_assumed"]]:
        announce_assumed(assumed)
