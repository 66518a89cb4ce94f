"""PNG files written on all cores, since compression is most of what a large picture costs."""

import struct
import zlib

import numpy as np

from saccadia.arrays import Array
from saccadia.compiled import in_threads
from saccadia.display.deflate import Deflater

BAND_BYTES = 2**19
SAMPLE_BYTES = 2**16
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_TRUE_COLOUR, _UP_FILTER = 2, 2
_ZLIB_HEADER, _LAST_EMPTY_BLOCK = b"\x78\x01", b"\x03\x00"
_ADLER_BASE = 65521


def encode_png(pixels: Array) -> bytes:
    """(H, W, 3) bytes as a PNG file. Bands of rows are deflated apart, then joined as a stream."""
    height, width = pixels.shape[:2]
    rows = pixels.reshape(height, -1)
    step = rows.size // SAMPLE_BYTES + 1
    deflater = Deflater.fitted((rows[1::step] - rows[:-1:step]).ravel())
    band_rows = BAND_BYTES // rows.shape[1] + 1
    tops = range(0, height, band_rows)
    chunks, checks = [b""] * len(tops), [(0, 0)] * len(tops)

    def deflate_bands(start: int, stop: int) -> None:
        for band in range(start, stop):
            values = _filtered(rows, tops[band], min(tops[band] + band_rows, height))
            chunks[band] = _chunk(b"IDAT", deflater.block(values))
            checks[band] = len(values), zlib.adler32(values.data)

    in_threads(deflate_bands, len(tops))
    return b"".join(
        [
            _SIGNATURE,
            _chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, _TRUE_COLOUR, 0, 0, 0)),
            _chunk(b"IDAT", _ZLIB_HEADER),
            *chunks,
            _chunk(b"IDAT", _LAST_EMPTY_BLOCK + _joined_adler32(checks)),
            _chunk(b"IEND", b""),
        ]
    )


def _filtered(rows: Array, top: int, bottom: int) -> Array:
    """The rows from `top` to `bottom`, each less the one above and led by that filter's number."""
    band = np.empty((bottom - top, 1 + rows.shape[1]), np.uint8)
    band[:, 0] = _UP_FILTER
    band[0, 1:] = rows[top] - rows[top - 1] if top else rows[0]
    np.subtract(rows[top + 1 : bottom], rows[top : bottom - 1], out=band[1:, 1:])
    return band.ravel()


def _joined_adler32(checks: list[tuple[int, int]]) -> bytes:
    """The checksum of a whole stream, from the length and the checksum of each part."""
    low, high = 1, 0
    for length, adler in checks:
        high = (high + (adler >> 16) + length * (low - 1)) % _ADLER_BASE
        low = (low + (adler & 0xFFFF) - 1) % _ADLER_BASE
    return struct.pack(">2H", high, low)


def _chunk(kind: bytes, content: bytes) -> bytes:
    check = zlib.crc32(content, zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(content)), kind, content, struct.pack(">I", check)])
