import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_models import Ink, page

import saccadia as sc
from saccadia.analysis.pages import SCREENS, lay_out, simulate_page
from saccadia.lattice import Lattice


def blank(width, height):
    return np.broadcast_to(np.uint8(255), (height, width, 3))


def test_an_ordinary_image_gives_the_models_own_result(photo):
    gaze = simulate_page(Ink(), photo, viewers=3, seconds=2, seed=4)
    assert not gaze.layout.scrolls
    assert gaze.paths == Ink().simulate(photo, viewers=3, seconds=2, seed=4)
    assert np.array_equal(gaze.heat, Ink().view(photo).heatmap_grid())


@pytest.mark.parametrize("screen", SCREENS)
def test_a_preset_treats_1x_and_2x_screenshots_alike(screen):
    single, double = (lay_out(blank(720 * k, 5000 * k), screen=screen) for k in (1, 2))
    assert double.ppd == pytest.approx(2 * single.ppd)
    assert double.screen_height == pytest.approx(2 * single.screen_height, abs=1)


def test_a_phone_screenshot_is_one_small_screen():
    layout = lay_out(blank(1170, 2532), screen="phone")
    assert layout.describe() == "viewed whole: 1170×2532 pixels, 12° × 25°"


@given(st.integers(50, 3000), st.integers(1, 12000), st.sampled_from([None, *SCREENS]))
def test_screens_cover_the_page_exactly(width, height, screen):
    layout = lay_out(blank(width, height), screen=screen)
    assert layout.tops[0] == 0
    assert layout.tops[-1] + layout.screen_height == height
    assert (layout.novelty > 0).all() and (layout.novelty <= 1).all()
    assert layout.novelty.sum() * layout.screen_height == pytest.approx(height)


def test_a_long_page_is_read_from_top_to_bottom_at_full_size():
    boxes = [(40, 20, 40, 40), (240, 300, 40, 40), (120, 520, 40, 40), (40, 850, 40, 40)]
    gaze = simulate_page(Ink(), page(320, 900, *boxes, (200, 620, 40, 40)), fixations=5)
    assert gaze.layout.ppd == 320 / 33
    assert gaze.layout.tops == [0, 200, 400, 600, 700]
    assert {len(path) for path in gaze.paths} == {1 + 4 * 4 + 2}
    points = np.median([path.xy for path in gaze.paths], axis=0)
    assert points[0].tolist() == [160, 100]
    assert np.abs(points[[1, 5, 9, 17]] - (np.array(boxes)[:, :2] + 20)).max() < 20
    heat = Lattice.of(gaze.heat, (320, 900)).pixel_mass(gaze.heat)
    assert heat.sum() == pytest.approx(1)
    assert heat[280:360, 220:300].sum() == pytest.approx(1 / 4.5, abs=0.01)


def test_like_screens_are_viewed_differently_but_repeatably():
    first, again = (simulate_page(Ink(), page(320, 1000), heatmap=False) for _ in range(2))
    assert first.paths == again.paths and first.heat is None
    assert not np.array_equal(first.paths[0].x[1:9], first.paths[0].x[9:17])


@pytest.mark.parametrize(
    ("size", "options", "message"),
    [
        ((300, 200), {"screen": "watch"}, "choose from desktop, laptop, phone"),
        ((300, 200), {"screen": "phone", "ppd": 30}, "not both"),
        ((320, 100_200), {}, "500 screens"),
        ((320, 30000), {"viewers": 100_000}, "× screens"),
    ],
)
def test_refusals(size, options, message):
    with pytest.raises(sc.InputError, match=message):
        simulate_page(Ink(), blank(*size), **options)


@pytest.mark.parametrize("screen", [None, "desktop", "phone"])
@pytest.mark.parametrize("size", [(160, 600), (320, 1200), (300, 1050), (1, 300), (2, 3000)])
def test_a_banner_or_a_spacer_is_viewed_whole(size, screen):
    layout = lay_out(page(*size), screen=screen)
    assert layout.tops == [0] and size[1] / layout.ppd <= 33.01
