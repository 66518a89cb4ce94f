"""What the jobs on clips share. Importing it needs PyAV."""

import logging
import os
from collections.abc import Iterator
from typing import Any

from saccadia.analysis.pages import SCREENS
from saccadia.analysis.video.watching import picture_ppd
from saccadia.clips.encoding import Encoding
from saccadia.clips.frames import Frame
from saccadia.clips.reading import Clip
from saccadia.clips.writing import check_writable
from saccadia.errors import InputError, check_choice
from saccadia.files import FilePath, record_of, write_record
from saccadia.geometry import announce_assumed, camera_ppd
from saccadia.models import Model
from saccadia.models.identity import describe_model
from saccadia.progress import track

_log = logging.getLogger(__name__)


def open_for(path: FilePath, out: FilePath, ppd: float | None, encoding: Encoding) -> Clip:
    """The clip, if its sound can go to `out` and `ppd` suits it."""
    clip = Clip(path)
    check_writable(clip, out)
    picture_ppd(clip.picture[2:], ppd)
    if clip.colour.bits > 8 and encoding.codec == "h264":
        _log.info("Keeping 10 bits, which more players show with `codec='hevc'` than in H.264.")
    return clip


def ppd_for(
    clip: Clip, ppd: float | None, screen: str | None = None, fov_deg: float | None = None
) -> float | None:
    """Pixels per degree: as given, or where the width fills a preset `screen` or `fov_deg`."""
    if sum(way is not None for way in (ppd, screen, fov_deg)) > 1:
        raise InputError("give the geometry one way: ppd, a screen or a field of view")
    if screen is not None:
        preset, _ = SCREENS[check_choice("screen", screen, SCREENS)]
        return preset.ppd * clip.size[0] / preset.width_px
    return ppd if fov_deg is None else camera_ppd(clip.size[0], fov_deg=fov_deg)


def tracked(clip: Clip, job: str) -> Iterator[Frame]:
    """The clip's frames, with progress shown."""
    return track(clip.frames(), f"{job} {clip.path.name}", clip.frame_count)


def describe_clip(clip: Clip, ppd: float | None) -> dict[str, Any]:
    """A clip and its geometry, for a run's record."""
    used = picture_ppd(clip.picture[2:], ppd)
    return {"clip": os.fspath(clip.path), "size": clip.size, "picture": clip.picture, "ppd": used}


def record_clip(
    clip: Clip, out: FilePath, model: Model, ppd: float | None, **facts: object
) -> None:
    """Write the run's record beside its output, and say if the geometry was assumed."""
    described = describe_clip(clip, ppd)
    if ppd is None:
        announce_assumed([described["ppd"]])
    write_record(record_of(out), **described, **describe_model(model), **facts)
