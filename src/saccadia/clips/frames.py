"""A decoded frame, in the forms that models and encoders work from: upright, in square pixels."""

import struct
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from saccadia.arrays import Array, Size
from saccadia.clips import Box
from saccadia.clips.colour import BT709, LIMITED_RANGE, RGB, UNSPECIFIED, Colour, tone_mapped
from saccadia.clips.pyav import av
from saccadia.decoding import opaque
from saccadia.errors import InputError

Planes: TypeAlias = list[Array]  # luma, and two chroma planes of half its size, rounded up

_SD_HEIGHT = 576  # players take a taller clip without tags for BT.709
_HD_YUV: dict[str, Any] = {"dst_colorspace": "ITU709", "dst_color_range": LIMITED_RANGE}


class Converter:
    """How one clip's frames are displayed, as its first frame says."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        tags = {data.type.name: bytes(data) for data in first.side_data.values()}
        if "DOVI_METADATA" in tags and first.color_trc == UNSPECIFIED:
            raise InputError("it is Dolby Vision with no HDR10 or HLG layer; export it as HDR10")
        a, b, _, c, d, *_ = struct.unpack("9i", tags.get("DISPLAYMATRIX", _UNTURNED))
        self.is_sideways = abs(b) > abs(a)
        across, down = (c, b) if self.is_sideways else (a, d)
        self.steps = -1 if down < 0 else 1, -1 if across < 0 else 1
        self.size = self.turned((max(1, round(first.width * pixel_aspect)), first.height))
        self.colour = _colour_of(first, tags)
        self._scalers: dict[object, Any] = defaultdict(av.video.reformatter.VideoReformatter)

    def turned(self, size: Size) -> Size:
        """A stored size as displayed, or the reverse."""
        return (size[1], size[0]) if self.is_sideways else size

    def upright(self, values: Array) -> Array:
        values = values.swapaxes(0, 1) if self.is_sideways else values
        return values[:: self.steps[0], :: self.steps[1]]

    def scaled(self, raw: av.VideoFrame, size: Size, form: str, **colour: Any) -> av.VideoFrame:
        """`raw` in the pixel format `form`, at what will be `size` once it is upright."""
        method = "AREA" if size[0] < self.size[0] else "BICUBIC"
        frame: av.VideoFrame = self._scalers[size, form].reformat(
            raw, *self.turned(size), form, interpolation=method, threads=1, **colour
        )
        return frame


@dataclass(frozen=True, eq=False)
class Frame:
    """One frame of a clip. `grey` and `rgb` show only its `box`, which leaves out black bars."""

    raw: av.VideoFrame
    converter: Converter
    box: Box
    time_s: float  # on a player's clock, where the picture may start after the sound
    duration_s: float
    ticks: tuple[int, int]  # its timestamp and duration, in the clip's time base

    @property
    def size(self) -> Size:
        return self.converter.size

    def grey(self, size: Size) -> Array:
        """(height, width) bytes."""
        return self._values(size, "gray")

    def rgb(self, size: Size) -> Array:
        """(height, width, 3) sRGB bytes."""
        colour = self.converter.colour
        is_hd = colour.matrix == UNSPECIFIED and self.raw.height > _SD_HEIGHT
        guess = {"src_colorspace": "ITU709"} if is_hd else {}
        if colour.is_hdr:
            return tone_mapped(self._values(size, "rgb48le", **guess), colour.transfer)
        return self._values(size, "rgb24", **guess)

    def planes(self) -> Planes:
        """The whole frame, in the clip's own colours and depth."""
        converter = self.converter
        colour = _HD_YUV if self.raw.format.is_rgb else {}
        frame = converter.scaled(self.raw, converter.size, converter.colour.pixel_format, **colour)
        return [converter.upright(plane) for plane in planes_of(frame)]

    def _values(self, size: Size, form: str, **colour: Any) -> Array:
        scale = np.divide(size, self.box[2:])
        width, height = whole = np.rint(scale * self.size).astype(int).tolist()
        x, y = np.minimum(np.rint(scale * self.box[:2]), np.subtract(whole, size)).astype(int)
        values = self.converter.scaled(self.raw, (width, height), form, **colour).to_ndarray()
        return np.ascontiguousarray(self.converter.upright(values)[y:, x:][: size[1], : size[0]])


class Picture(NamedTuple):
    """What to show in place of a `frame`, and how far to raise the quantiser in each block."""

    frame: Frame
    planes: Planes
    offsets: Array | None = None


def planes_of(frame: av.VideoFrame) -> Planes:
    """Views of a planar frame's own memory."""
    dtype = np.uint8 if frame.format.components[0].bits == 8 else np.dtype("<u2")
    return [
        np.frombuffer(memoryview(plane), dtype).reshape(plane.height, -1)[:, : plane.width]
        for plane in frame.planes
    ]


def planes_of_rgb(pixels: Array) -> Planes:
    """sRGB bytes as planes in the default `Colour`."""
    frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
    return planes_of(frame.reformat(format="yuv420p", threads=1, **_HD_YUV))


def cropped(planes: Planes, box: Box) -> Planes:
    """The planes of a box with even sides. At an odd position, chroma is moved by half a sample."""
    x, y, width, height = box
    result = [planes[0][y : y + height, x : x + width]]
    for plane in planes[1:]:
        near, far = (
            plane[(y + odd) // 2 :, (x + odd) // 2 :][: height // 2, : width // 2] for odd in (0, 1)
        )
        result.append(near - (near >> 1) + (far >> 1) if x % 2 or y % 2 else near)
    return result


def evened(planes: Planes) -> Planes:
    """The planes with a copy of the last line on any odd side, since players need even ones."""
    lacking = [(0, side % 2) for side in planes[0].shape]
    return [np.pad(planes[0], lacking, "edge"), *planes[1:]] if np.any(lacking) else planes


def flattened(raw: av.VideoFrame) -> av.VideoFrame:
    """A frame that has a palette or transparency as RGB over white, and any other as it is."""
    if not (raw.format.has_palette or any(part.is_alpha for part in raw.format.components)):
        return raw
    return av.VideoFrame.from_ndarray(opaque(raw.to_ndarray(format="rgba")), "rgb24")


_UNTURNED = struct.pack("9i", 1, 0, 0, 0, 1, 0, 0, 0, 1)


def _colour_of(first: av.VideoFrame, tags: dict[str, bytes]) -> Colour:
    bits = 10 if first.format.components[0].bits > 8 else 8
    if first.colorspace == RGB or flattened(first).format.is_rgb:
        primaries, transfer = (
            BT709 if tag == UNSPECIFIED else tag for tag in (first.color_primaries, first.color_trc)
        )
        return Colour(primaries=primaries, transfer=transfer, bits=bits)
    mastering, levels = (), None
    if display := tags.get("MASTERING_DISPLAY_METADATA"):
        *fractions, has_primaries, has_luminance = struct.unpack_from("22i", display)
        if has_primaries and has_luminance:
            mastering = tuple(np.divide(fractions[::2], fractions[1::2]).tolist())
    if content := tags.get("CONTENT_LIGHT_LEVEL"):
        levels = "{},{}".format(*struct.unpack_from("2I", content))
    tagged = first.colorspace, first.color_range, first.color_primaries, first.color_trc
    return Colour(*tagged, bits, mastering, levels)
