"""A clip's colour tags, and how its high dynamic range is shown on an ordinary screen."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from saccadia.arrays import Array
from saccadia.colour import encode_srgb

# Code points of ITU-T H.273, which FFmpeg shares
RGB, BT709, UNSPECIFIED = 0, 1, 2
PQ, HLG = 16, 18
LIMITED_RANGE, FULL_RANGE = 1, 2

_WHITE_NITS = 203  # of a white page in an HDR picture, by ITU-R BT.2408
_KNEE = 0.6  # light above this share of white is compressed
_BT2020_TO_709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_LEVELS = 4096


@dataclass(frozen=True)
class Colour:
    """What the values of a clip's planes mean. The defaults are those of ordinary HD video."""

    matrix: int = BT709
    range: int = LIMITED_RANGE
    primaries: int = BT709
    transfer: int = BT709
    bits: int = 8
    mastering: tuple[float, ...] = ()  # HDR10's display: x, y of R, G, B, white; least, most nits
    light_levels: str | None = None  # its brightest pixel and frame in nits, as "1000,400"

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)

    @property
    def pixel_format(self) -> str:
        return "yuv420p" if self.bits == 8 else "yuv420p10le"

    def display(self, *, whole_numbers: bool) -> str | None:
        """`mastering` as encoders take it: as it is, or in H.264's and HEVC's own units."""
        units = [50_000] * 8 + [10_000] * 2
        scaled = [round(value * unit) for value, unit in zip(self.mastering, units, strict=False)]
        form = "G({2},{3})B({4},{5})R({0},{1})WP({6},{7})L({9},{8})"
        return form.format(*(scaled if whole_numbers else self.mastering)) if scaled else None


def tone_mapped(signal: Array, transfer: int) -> Array:
    """16-bit BT.2020 RGB in `PQ` or `HLG` as sRGB bytes, with the highlights rolled off."""
    light = _light_table(transfer)[signal >> 4] @ _BT2020_TO_709.T
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2])
    excess = np.maximum(peak - _KNEE, 0)
    light *= ((_KNEE + excess / (1 + excess / (1 - _KNEE))) / (_KNEE + excess))[..., None]
    pixels: Array = _srgb_table()[(np.maximum(light, 0) * (_LEVELS - 1) + 0.5).astype(np.uint16)]
    return pixels


@cache
def _light_table(transfer: int) -> Array:
    """The light of each level, as a share of white, by ITU-R BT.2100."""
    level = np.linspace(0, 1, _LEVELS)
    if transfer == PQ:
        root = level ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        nits = 10_000 * ratio ** (8192 / 1305)
    else:
        bright = (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(level <= 0.5, level**2 / 3, bright) ** 1.2
    table: Array = (nits / _WHITE_NITS).astype(np.float32)
    return table


@cache
def _srgb_table() -> Array:
    table: Array = np.rint(255 * encode_srgb(np.linspace(0, 1, _LEVELS))).astype(np.uint8)
    return table
