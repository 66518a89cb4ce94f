"""True sizes, and regions across densities."""

import pytest
from toy_models import Ink, page

import saccadia as sc
from saccadia.analysis.comparison import compare
from saccadia.analysis.pages import SCREENS
from saccadia.analysis.placement import Placement
from saccadia.analysis.regions import Region, read_regions
from saccadia.designs.design import Design

LAPTOP_PPD = SCREENS["laptop"][0].ppd
BOX = {"name": "Buy", "x": 100, "y": 50, "width": 80, "height": 40}


def layout(size, width_cm=None, **geometry):
    return Placement(**geometry).lay_out(Design(page(*size), width_cm=width_cm))


@pytest.mark.parametrize(
    ("size", "geometry", "density"),
    [
        ((300, 250), {"screen": "laptop"}, 1),
        ((1456, 180), {"screen": "laptop"}, 2),
        ((320, 1200), {"screen": "laptop"}, 2),
        ((1500, 900), {"width": "500px"}, 3),
    ],
)
def test_a_banner_is_seen_whole_at_its_own_size(size, geometry, density):
    result = layout(size, **geometry)
    assert (result.ppd, result.tops) == (pytest.approx(density * LAPTOP_PPD), [0])


def test_a_width_overrules_a_banners_size_but_cannot_pass_the_screens():
    for width in "1440px", "9000px":
        assert layout((300, 250), width=width).ppd == pytest.approx(LAPTOP_PPD * 300 / 1440)


def test_paper_is_seen_whole_from_a_distance_that_suits_it():
    def degrees(size, **options):
        result = layout(size, **options)
        assert not result.scrolls
        return size[0] / result.ppd

    assert degrees((700, 1000), width="210mm") == pytest.approx(30.1, abs=0.1)
    assert degrees((700, 1000), width_cm=21, distance_cm=80) == pytest.approx(15.0, abs=0.1)
    assert degrees((300, 400), width="3m") == pytest.approx(34.4, abs=0.1)
    assert degrees((400, 1600), width="2in") == pytest.approx(7.3, abs=0.1)
    assert layout((1440, 900), 50, screen="laptop").ppd == LAPTOP_PPD


@pytest.mark.parametrize(
    ("geometry", "cause"),
    [
        ({"width": "300"}, "number with a unit"),
        ({"width": "0cm"}, "number with a unit"),
        ({"width": "21cm", "screen": "phone"}, "needs no screen"),
        ({"width": "300px", "ppd": 30}, "either a width or ppd"),
        ({"distance_cm": 50}, "needs a width on paper"),
        ({"distance_cm": 50, "screen": "phone"}, "for paper"),
    ],
)
def test_a_geometry_that_makes_no_sense_is_refused(geometry, cause):
    with pytest.raises(sc.InputError, match=cause):
        layout((400, 300), **geometry)


def lefts(sizes, region, **geometry):
    images = {f"{number}.png": page(*size) for number, size in enumerate(sizes)}
    result = compare(images, [region], model=Ink(), viewers=2, **geometry)
    return [version.regions[0].points[0][0] for version in result.versions]


def test_a_shared_region_scales_between_densities_in_either_order():
    one, two = (400, 240), (800, 480)
    assert lefts([one, two], BOX, screen="laptop") == [100, 200]
    assert lefts([two, one], BOX) == [200, 100]
    assert lefts([one, two], BOX | {"x": 600}) == [300, 600]  # which only the larger can hold
    assert lefts([one, two], BOX | {"image_width": 800}) == [50, 100]
    assert lefts([one, (500, 300)], BOX) == [100, 100]
    assert lefts([one, (800, 240)], BOX, ppd=24) == [100, 100]


def test_a_banners_button_is_seen_on_a_laptop_at_either_density():
    images = {f"{k}x": page(300 * k, 250 * k, (90 * k, 200 * k, 120 * k, 40 * k)) for k in (1, 2)}
    button = Region.box("Button", 90, 200, 120, 40)
    table = compare(images, [button], model=Ink(), screen="laptop", viewers=30).measures()
    assert table.filter(measure="seen")["value"].min() > 0.9


def test_a_selector_needs_a_page():
    with pytest.raises(sc.InputError, match="selectors need a report on HTML"):
        read_regions([{"name": "Buy", "selector": "#buy"}], ["a.png"])
