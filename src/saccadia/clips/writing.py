"""Writing new pictures with a clip's own timing and sound, completely or not at all."""

import math
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from saccadia.clips.av1 import av1_packets
from saccadia.clips.colour import Colour
from saccadia.clips.encoding import Encoding, container_of
from saccadia.clips.frames import Picture, evened
from saccadia.clips.h26x import h26x_packets
from saccadia.clips.pyav import av
from saccadia.clips.reading import Clip
from saccadia.clips.tracks import Tracks, foreign_sound
from saccadia.errors import InputError
from saccadia.files import FilePath, atomic


def check_writable(clip: Clip, out: FilePath) -> None:
    """Refuse a kind of file that could not hold the clip's sound as it is."""
    if codec := foreign_sound(clip, container_of(out)):
        raise InputError(
            f"the {codec} sound of {clip.path} cannot be copied into {Path(out).suffix}; "
            "end the result's name in .mkv"
        )


def suffix_for(clip: Clip) -> str:
    """The most usual kind of file that can hold the clip's sound."""
    return ".mkv" if foreign_sound(clip, "mp4") else ".mp4"


def write_clip(
    clip: Clip,
    pictures: Iterable[Picture],
    out: FilePath,
    encoding: Encoding,
    *,
    colour: Colour | None = None,
    sound: bool = True,
    av1_map: Path | None = None,
) -> None:
    """Encode `pictures`, whose planes are in `colour`, by default that of `clip`.

    AV1's encoder takes its offsets beforehand, from the file `av1_map`.
    """
    kind, colour = container_of(out), colour or clip.colour
    options = {} if kind == "matroska" else {"movflags": "+faststart"}
    even = (picture._replace(planes=evened(picture.planes)) for picture in pictures)
    first = next(even)
    size = first.planes[0].shape[1], first.planes[0].shape[0]
    job = clip, chain([first], even), size, encoding, colour
    try:
        with (
            atomic(out, keep_suffix=False) as partial,
            av.open(str(partial.absolute()), "w", kind, container_options=options) as output,
            clip.container() as source,
            av1_packets(output, *job, av1_map)
            if encoding.codec == "av1"
            else nullcontext(h26x_packets(output, *job)) as packets,
        ):
            tracks = Tracks(source, output) if sound else None
            for packet in packets:
                if tracks:
                    tracks.copy_until(float(packet.pts * packet.time_base))
                output.mux(packet)
            if tracks:
                tracks.copy_until(math.inf)
    except av.FFmpegError as error:
        if isinstance(error, OSError | MemoryError):
            raise
        result = f"{size[0]}×{size[1]} {encoding.codec} in {Path(out).suffix}"
        raise InputError(f"cannot encode {clip.path} as {result}: {error.strerror}") from error
