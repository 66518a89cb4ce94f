from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import saccadia as sc
from saccadia.analysis.compression import QP_OFFSETS, compress, encode, foveate_around, qp_offsets

CENTER = sc.load_model("center")


@pytest.mark.parametrize("ppd", [10, 30, 120])
def test_the_covered_cells_keep_every_pixel_at_any_scale(ppd):
    image = np.random.default_rng(0).integers(0, 256, (240, 960), dtype=np.uint8)
    heat = np.array([[0.5, 0.3, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0.2]])
    seen = foveate_around(image, heat, ppd, coverage=0.79999)
    assert np.array_equal(seen[:120, :240], image[:120, :240])
    assert seen[120:, 840:].std() < 0.5 * image.std()


@pytest.mark.parametrize("kind", ["jpeg", "webp", "avif"])
def test_less_coverage_saves_more(photo, kind):
    wide, narrow = (compress(photo, model=CENTER, format=kind, coverage=c) for c in (0.8, 0.3))
    assert 0 < wide.saving < narrow.saving < 1
    assert narrow.plain_bytes == len(encode(photo, kind, 80))
    decoded = Image.open(BytesIO(narrow.content))
    assert (decoded.format, decoded.size) == (kind.upper(), (640, 427))


def test_the_result_is_never_larger_than_plain():
    sign = np.full((300, 400), 255, np.uint8)
    sign[:32, :32] = 0  # fits JPEG's blocks exactly, until it is blurred
    assert compress(sign, model=CENTER, coverage=0.1).content == encode(sign, "jpeg", 80)


@pytest.mark.parametrize("kind", ["webp", "avif"])
def test_transparency_is_kept(photo, kind):
    clear = np.dstack([photo[:60, :80], np.zeros((60, 80), np.uint8)])
    clear[:, :40, 3] = 255
    content = compress(clear, model=CENTER, format=kind).content
    assert np.asarray(Image.open(BytesIO(content)))[30, [10, 70], 3].tolist() == [255, 0]


@pytest.mark.parametrize("shape", [(1, 1), (2, 700), (4000, 300)])
def test_thumbnails_banners_and_long_pages(shape):
    result = compress(np.full(shape, 9, np.uint8), model=CENTER)
    assert Image.open(BytesIO(result.content)).size == result.size == shape[::-1]


def test_a_side_too_long_for_the_format_is_refused():
    with pytest.raises(sc.InputError, match="16,383"):
        compress(np.zeros((1, 20_000), np.uint8), model=CENTER, format="webp")


@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from([8, 16, 64]), st.integers(0, 99))
def test_offsets_cover_the_frame_and_ignore_a_blocks_area(width, height, block_px, seed):
    heat = np.random.default_rng(seed).random((5, 7)) ** 8
    offsets = qp_offsets(heat, (width, height), block_px=block_px)
    assert offsets.shape == (-(-height // block_px), -(-width // block_px))
    assert offsets.min() == 0
    assert set(offsets.flat) <= set(QP_OFFSETS)
    assert not qp_offsets(np.ones((5, 7)), (width, height), block_px=block_px).any()
