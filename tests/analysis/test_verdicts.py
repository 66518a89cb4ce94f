import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from toy_models import Ink, page

import saccadia as sc
from saccadia.analysis.accuracy import model_error
from saccadia.analysis.comparison import compare, failures, findings
from saccadia.analysis.comparison.estimates import Estimate, mean_of, widened
from saccadia.analysis.comparison.places import baseline_share, usual_attention
from saccadia.analysis.comparison.verdicts import Side, judge
from saccadia.analysis.pages import PageLayout
from saccadia.analysis.regions import Region, grid_regions
from saccadia.data import to_table

LEFT, RIGHT = (20, 20, 60, 60), (240, 120, 60, 60)
PAGES = {"a.png": page(330, 200, LEFT, RIGHT), "b.png": page(330, 200, LEFT)}
LOGO, BUY = Region.box("Logo", *LEFT), Region.box("Buy", *RIGHT)


def side(share, viewers=200, error=0.05):
    margin = 0.6 * math.sqrt(share / viewers)
    return Side(Estimate(share, max(share - margin, 0), share + margin, viewers), 1, error)


def verdict(a, b, comparisons=5, **options):
    return judge("share", side(a, **options), side(b, **options), comparisons=comparisons).verdict


def test_the_four_verdicts():
    found = [verdict(0.1, other) for other in (0.03, 0.2, 0.1, 0.08)]
    assert found == ["more", "less", "same", "unclear"]
    assert verdict(0.1, 0.1, viewers=5) == verdict(0.5, 0.0, error=math.inf) == "unclear"


@given(st.floats(0, 0.9), st.floats(0, 0.0499), st.integers(2, 10**9))
def test_no_number_of_viewers_makes_a_winner_of_what_error_explains(share, gap, viewers):
    assert verdict((math.sqrt(share) + gap) ** 2, share, viewers=viewers) in ("same", "unclear")


@given(st.floats(0, 1), st.floats(0, 1), st.integers(2, 1000), st.integers(1, 500_000))
def test_swapping_versions_mirrors_the_verdict(a, b, viewers, comparisons):
    there, back = (verdict(*pair, comparisons, viewers=viewers) for pair in [(a, b), (b, a)])
    assert back == {"more": "less", "less": "more"}.get(there, there)


def test_more_comparisons_ask_for_more():
    assert [verdict(0.1, 0.075, count, error=0) for count in (1, 100)] == ["more", "unclear"]
    for viewers, count in (8, 10), (15, 100), (200, 1000):
        exact = stats.t.ppf(1 - 0.025 / count, viewers - 1) / stats.t.ppf(0.975, viewers - 1)
        assert widened(Estimate(9, 8, 10, viewers), count).high - 9 == pytest.approx(
            exact, rel=0.03
        )


def test_equal_groups_of_people_seldom_get_any_verdict():
    rng = np.random.default_rng(0)

    def is_called():
        groups = (mean_of(rng.binomial(12, 0.1, 15) / 12, step=1 / 12) for _ in range(2))
        found = judge("share", *(Side(each, 1, 0) for each in groups), comparisons=20)
        return found.verdict in ("more", "less")

    assert np.mean([any(is_called() for _ in range(20)) for _ in range(200)]) < 0.05


def test_a_rare_look_is_not_clearly_more_than_none_of_15_people():
    nobody = {str(n): sc.Scanpath([30] * 12, [30] * 12, [200] * 12) for n in range(15)}
    image = {"a.png": page(330, 200, LEFT, (240, 120, 4, 4))}
    result = compare(image, [BUY], model=Ink(), people=to_table({"a.png": nobody}), viewers=400)
    row = result.differences().row(0, named=True)
    assert row["low"] < 0 < row["value"] < 0.01 and row["verdict"] not in ("more", "less")


def test_findings_carry_size_and_uncertainty():
    result = compare(PAGES, {"a.png": [LOGO, BUY], "b.png": [LOGO]}, model=Ink(), viewers=50)
    row = result.differences().row(0, named=True)
    size, low, high = (f"{100 * row[key]:+.1f}" for key in ("value", "verdict_low", "verdict_high"))
    logo, buy = findings(result)
    assert logo.startswith("Logo gets more attention in B than in A: ")
    assert logo.endswith(f"({size} points, likely {low} to {high}).")
    assert buy.startswith("Buy is missing from B")
    assert failures(result, ["Logo", "Buy"]) == [buy]


@pytest.mark.parametrize(
    ("images", "regions", "model", "message"),
    [
        ({"a.png": PAGES["a.png"]}, [BUY], Ink(), "two or more"),
        (PAGES, [LOGO], Ink(), "unknown required region 'Buy'; choose from Logo"),
        (PAGES, [], Ink(), "a.png has none"),
        (PAGES, [BUY], "uniform", "does not give"),
    ],
)
def test_a_requirement_that_cannot_be_checked_does_not_pass(images, regions, model, message):
    with pytest.raises(sc.InputError, match=message):
        failures(compare(images, regions, model=model, viewers=2), ["Buy"])


def test_each_model_answers_for_its_own_error():
    def error(model):
        return model_error(model, "share", on_screen=False)

    assert 0 < error(Ink()) == error(sc.load_model("lite")) < 0.3
    assert error(sc.load_model("center", spread_x=0.3)) == math.inf


@pytest.mark.parametrize(
    "layout", [PageLayout((640, 400), 20, 400), PageLayout((640, 1600), 20, 400)]
)
@pytest.mark.parametrize("on_screen", [True, False])
def test_baselines_add_up_and_favour_the_middle(layout, on_screen):
    usual = usual_attention(on_screen=on_screen)
    shares = [baseline_share(cell, layout, usual) for cell in grid_regions(layout.size, 4, 4)]
    assert sum(shares) == pytest.approx(1) and shares[5] > 2 * shares[15]
    assert baseline_share(Region.box("Off", 700, 0, 50, 50), layout, usual) == 0


def test_a_baseline_under_even_attention_is_the_area():
    triangle = Region("Half", [(0, 0), (320, 0), (0, 400)])
    share = baseline_share(triangle, PageLayout((640, 400), 20, 400), np.ones((2, 2)))
    assert share == pytest.approx(0.25, abs=0.005)
