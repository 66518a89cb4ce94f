"""PNG files compressed on all cores, since compression is most of what a large picture costs."""

import struct
import zlib

import numpy as np
from PIL import Image

from saccadia.compiled import in_threads

BAND_BYTES = 2**19
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_TRUE_COLOUR, _UP_FILTER = 2, 2
_ZLIB_HEADER, _LAST_EMPTY_BLOCK = b"\x78\x01", b"\x03\x00"
_ADLER_BASE = 65521


def encode_png(picture: Image.Image) -> bytes:
    """An RGB picture as a PNG file. Bands of rows are deflated apart, then joined in one stream."""
    width, height = picture.size
    rows = BAND_BYTES // (3 * width) + 1
    tops = range(0, height, rows)
    bands: dict[int, tuple[bytes, int, int]] = {}

    def deflate_bands(start: int, stop: int) -> None:
        for top in tops[start:stop]:
            bands[top] = _deflate(picture, top, min(top + rows, height))

    picture.load()
    in_threads(deflate_bands, len(tops))
    low, high = 1, 0  # the two sums of the whole stream's Adler-32, from those of its bands
    for _, length, adler in map(bands.__getitem__, tops):
        high = (high + (adler >> 16) + length * (low - 1)) % _ADLER_BASE
        low = (low + (adler & 0xFFFF) - 1) % _ADLER_BASE
    return b"".join(
        [
            _SIGNATURE,
            _chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, _TRUE_COLOUR, 0, 0, 0)),
            *(bands[top][0] for top in tops),
            _chunk(b"IDAT", _LAST_EMPTY_BLOCK + struct.pack(">2H", high, low)),
            _chunk(b"IEND", b""),
        ]
    )


def _deflate(picture: Image.Image, top: int, bottom: int) -> tuple[bytes, int, int]:
    """A chunk of rows, each less the one above, with their length and their Adler-32."""
    band = picture.crop((0, top - 1, picture.width, bottom))  # above the picture, Pillow pads zeros
    values = np.frombuffer(band.tobytes(), np.uint8).reshape(band.height, -1)
    filtered = np.full((bottom - top, 1 + values.shape[1]), _UP_FILTER, np.uint8)
    np.subtract(values[1:], values[:-1], out=filtered[:, 1:])
    deflater = zlib.compressobj(1, wbits=-15, memLevel=9, strategy=zlib.Z_RLE)
    blocks = deflater.compress(filtered.data) + deflater.flush(zlib.Z_SYNC_FLUSH)
    chunk = _chunk(b"IDAT", blocks if top else _ZLIB_HEADER + blocks)
    return chunk, filtered.size, zlib.adler32(filtered.data)


def _chunk(kind: bytes, content: bytes) -> bytes:
    check = zlib.crc32(content, zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(content)), kind, content, struct.pack(">I", check)])
