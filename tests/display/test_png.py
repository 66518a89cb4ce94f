import io
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from saccadia.display import png
from saccadia.display.deflate import Deflater

streams = st.lists(st.binary(max_size=20) | st.integers(0, 700).map(bytes)).map(b"".join)


def as_array(content):
    return np.frombuffer(content, np.uint8).copy()


def inflate(blocks):
    return zlib.decompress(blocks + b"\x03\x00", wbits=-15)


@given(streams, st.lists(streams, max_size=3))
def test_zlib_inflates_what_we_deflate_whatever_the_sample(sample, parts):
    deflater = Deflater.fitted(as_array(sample))
    assert inflate(b"".join(deflater.block(as_array(part)) for part in parts)) == b"".join(parts)


def test_every_run_and_the_longest_codes_survive():
    skewed = np.repeat(np.arange(1, 21, dtype=np.uint8), 2 ** np.arange(20))
    deflater = Deflater.fitted(skewed)
    assert deflater.fields[:256, 1].max() in (14, 15)
    for content in b"".join(bytes(run) + b"\xff" for run in range(300)), b"\xfe" * 10_001:
        assert inflate(deflater.block(as_array(content))) == content


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 3000))
def test_a_png_holds_the_same_pixels_however_it_is_cut_in_bands(width, height, band_bytes):
    pixels = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(png, "BAND_BYTES", band_bytes)
        content = png.encode_png(pixels)
    Image.open(io.BytesIO(content)).verify()
    assert np.array_equal(Image.open(io.BytesIO(content)), pixels)
    stream, at = b"", 8
    while at < len(content):
        length = int.from_bytes(content[at : at + 4])
        stream += content[at + 8 : at + 8 + length] if content[at + 4 : at + 8] == b"IDAT" else b""
        at += length + 12
    assert len(zlib.decompress(stream)) == height * (1 + 3 * width)  # which checks the Adler-32


def test_files_stay_near_pillows_size_and_flat_areas_cost_little(photo):
    Image.fromarray(photo).save(pillows := io.BytesIO(), "PNG")
    assert len(png.encode_png(photo)) < 1.4 * pillows.tell()
    assert len(png.encode_png(np.full_like(photo, 255))) < photo.size / 50
