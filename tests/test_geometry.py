import logging
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import saccadia as sc
from saccadia.geometry import announce_assumed, check_field, is_page, resolve_ppd

sides = st.integers(1, 10_000)


def test_a_centimetre_at_57_centimetres_is_a_degree():
    assert sc.Screen(width_px=400, width_cm=10, distance_cm=57.3).ppd == pytest.approx(40, 1e-3)
    assert sc.camera_ppd(1400, fov_deg=70) == 20


def test_the_longer_side_or_a_pages_width_spans_33_degrees():
    assert resolve_ppd((660, 330)) == resolve_ppd((264, 660)) == resolve_ppd((660, 1651)) == 20
    assert not is_page((660, 1650))
    assert resolve_ppd((660, 330), 24) == 24


@given(st.integers(320, 4000), sides, st.integers(2, 4))
def test_a_finer_screenshot_spans_the_same_degrees(width, height, zoom):
    finer = resolve_ppd((zoom * width, zoom * height))
    assert finer == pytest.approx(zoom * resolve_ppd((width, height)))


@pytest.mark.parametrize("bad", [0, -1, math.inf, math.nan, "24", True])
def test_impossible_geometry_is_refused(bad):
    with pytest.raises(sc.InputError, match="ppd"):
        resolve_ppd((8, 6), bad)
    with pytest.raises(sc.InputError, match="distance_cm"):
        sc.Screen(width_px=800, width_cm=30, distance_cm=bad)
    with pytest.raises(sc.InputError, match="fov_deg"):
        sc.camera_ppd(800, fov_deg=bad)


@pytest.mark.parametrize(("largest", "past"), [((2000, 1), (2001, 1)), ((200, 100), (200, 101))])
def test_the_field_is_limited_in_length_and_area(largest, past):
    check_field(largest, 1)
    with pytest.raises(sc.InputError, match="give a larger ppd"):
        check_field(past, 1)


@pytest.mark.parametrize(
    ("ppds", "words"),
    [([], "33°. Set"), ([20, 20.01], ": 20.0 pixels"), ([30, 20], "20.0 to 30.0")],
)
def test_the_notice_gives_the_scales_that_were_assumed(caplog, ppds, words):
    with caplog.at_level(logging.INFO):
        announce_assumed(ppds)
    assert words in caplog.text
