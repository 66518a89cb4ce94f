"""A clip, cropped to a window that follows attention."""

from dataclasses import asdict
from typing import Any

from saccadia.analysis.video.framing import clip_boxes
from saccadia.clips.encoding import Encoding
from saccadia.clips.frames import Picture, cropped
from saccadia.clips.writing import write_clip
from saccadia.files import FilePath
from saccadia.models import Model
from saccadia.workflows.clips import describe_clip, open_for, tracked


def crop_clip(
    model: Model,
    path: FilePath,
    aspect: float,
    out: FilePath,
    ppd: float | None,
    encoding: Encoding,
) -> dict[str, Any]:
    """The work of `crop_file` on a clip. Returns what the run's record holds."""
    clip = open_for(path, out, ppd, encoding)
    boxes = clip_boxes(clip.frames(), aspect, model, ppd)  # from a reading that runs ahead
    framed = zip(tracked(clip, "Cropping"), boxes, strict=True)
    pictures = (Picture(frame, cropped(frame.planes(), box)) for frame, box in framed)
    write_clip(clip, pictures, out, encoding)
    return describe_clip(clip, ppd) | asdict(encoding)
