from hypothesis import given
from hypothesis import strategies as st
from toy_models import page

from saccadia.analysis.found_regions import (
    MOST_FOUND,
    find_regions,
    follow_regions,
    suggest_regions,
)
from saccadia.analysis.regions import Region
from saccadia.designs.design import Design, Element

BLANK = page(400, 2000)


def part(kind, text, y, *marks):
    return Element(kind, text, (0, y, 100, 40), frozenset(marks))


def design(*elements):
    return Design(BLANK, elements)


def tops(regions):
    return {region.name: region.points[0][1] for region in regions}


def test_an_element_is_followed_by_its_words_its_marks_its_role_or_its_place():
    a = design(
        part("headline", "Old words", 0),
        part("button", "Sign up", 100),
        part("button", "Buy", 200, "#buy"),
        part("picture", "", 300, "cat.jpg"),
        part("heading", "Prices", 400),
    )
    b = design(
        part("picture", "", 0, "cat.jpg"),
        part("button", "Order", 100, "#buy"),
        part("button", "Sign up today", 200),
        part("heading", "What it costs", 405),
        part("headline", "New claim", 600),
    )
    assert tops(find_regions([a, b])[1]) == {
        "Old words (headline)": 600,
        "Sign up (button)": 200,
        "Buy (button)": 100,
        "Picture": 0,
        "Prices (heading)": 405,
    }


def test_a_removed_element_is_not_taken_for_its_namesake_or_for_what_moved_up():
    hero, demo, last = (part("button", *each) for each in (("Buy", 0), ("Demo", 50), ("Buy", 900)))
    b = design(part("button", "Demo", 0), part("button", "Buy", 850), part("picture", "", 300))
    assert [tops(each) for each in find_regions([design(hero, demo, last), b])] == [
        {"Buy (button)": 0, "Demo (button)": 50, "Buy (button) 2": 900},
        {"Demo (button)": 0, "Buy (button) 2": 850, "Picture": 300},
    ]


def test_a_long_page_brings_its_first_elements_and_suggests_the_rest():
    headings = [part("heading", f"Part{number}", 50 * number) for number in range(30)]
    long = design(*headings, part("headline", "Late", 1900))
    (regions,) = find_regions([long])
    (others,) = suggest_regions([(long, regions)])
    assert (len(regions), len(others)) == (MOST_FOUND, 31 - MOST_FOUND)
    assert "Late (headline)" in tops(regions)


def test_a_users_names_and_shapes_are_kept_and_what_they_deleted_stays_so():
    old = design(part("button", "Buy", 0), part("logo", "", 500))
    kept = [Region.box("Mine", 0, 0, 100, 40), Region.box("Drawn", 5, 70, 9, 9)]
    new = design(part("button", "Buy", 300), part("logo", "", 500))
    assert tops(follow_regions(new, [(old, kept)])) == {"Mine": 300, "Drawn": 70}
    assert tops(follow_regions(Design(page(800, 900)), [(old, kept)])) == {"Mine": 0, "Drawn": 140}


elements = st.builds(
    part,
    st.sampled_from(["logo", "headline", "heading", "button", "picture"]),
    st.sampled_from(["", "Buy", "Buy now", "x" * 99, "Learn more " * 9]),
    st.integers(0, 1900),
)


@given(st.lists(st.lists(elements, max_size=8, unique_by=lambda e: e.box), min_size=1, max_size=3))
def test_each_element_gets_one_short_name_and_a_copy_gets_the_same(lists):
    *found, copy = find_regions([design(*each) for each in (*lists, lists[0])])
    for regions, own in zip(found, lists, strict=True):
        assert sorted(tops(regions).values()) == sorted(element.box[1] for element in own)
        assert all(len(region.name) < 50 for region in regions)
    assert tops(copy) == tops(found[0])
