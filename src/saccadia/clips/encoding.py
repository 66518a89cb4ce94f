"""An encoder's settings, checked without loading it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from saccadia.errors import InputError, check_choice, check_number
from saccadia.files import FilePath

CODECS = "h264", "hevc", "av1"
AV1_PROGRAM = "SvtAv1EncApp"  # FFmpeg hands no offsets to the same encoder's library
AV1_PRESETS = tuple(map(str, range(14)))
CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
PRESETS = (
    *("ultrafast", "superfast", "veryfast", "faster", "fast"),
    *("medium", "slow", "slower", "veryslow", "placebo"),
)
BLOCK_PX = 16  # x264 and x265 take one offset for each such square


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """How a clip is encoded. Without a `crf` or a `preset`, the encoder's own holds.

    Args:
        codec: "h264", "hevc" or "av1".
        crf: The encoder's constant rate factor; lower is better.
        preset: The encoder's trade of speed against size, by its own name for it.
    """

    codec: str = "h264"
    crf: float | None = None
    preset: str | None = None

    def __post_init__(self) -> None:
        is_av1 = check_choice("codec", self.codec, CODECS) == "av1"
        if self.crf is not None:
            check_number("crf", self.crf, 1, 63 if is_av1 else 51)
        if self.preset is not None:
            check_choice("preset", self.preset, AV1_PRESETS if is_av1 else PRESETS)
        if is_av1 and not shutil.which(AV1_PROGRAM):
            raise InputError(
                f"av1 needs SVT-AV1's program {AV1_PROGRAM} on the path, since PyAV's AV1 encoder "
                "takes no offsets; install it, or choose the codec h264 or hevc"
            )


def container_of(out: FilePath) -> str:
    """FFmpeg's name for the kind of file that `out` is named as."""
    if (kind := CONTAINERS.get(Path(out).suffix.lower())) is None:
        raise InputError(f"cannot write a clip to {out}; end its name in .mp4, .mov or .mkv")
    return kind
