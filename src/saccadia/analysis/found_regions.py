"""Regions from a design's own elements, named by their text and followed across versions."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from textwrap import shorten
from typing import TypeAlias

from saccadia.analysis.regions import Region
from saccadia.designs.design import Design, Element
from saccadia.designs.sources import unused_name
from saccadia.images import size_of

Marked: TypeAlias = tuple[Design, Sequence[Region]]
MOST_FOUND = 12  # regions that one design brings; its other elements are suggestions
_LONGEST_TEXT = 32
_ONE_OF_A_KIND = {"logo", "navigation", "headline"}
_WRITING = {"headline", "heading", "text"}  # which one version may set larger than another


def find_regions(designs: Sequence[Design], most: int | None = MOST_FOUND) -> list[list[Region]]:
    """Each design's regions, of which it brings at `most` so many. A name ties them together."""
    marked: list[Marked] = []
    for design in designs:
        marked.append((design, follow_regions(design, marked, most) if design.elements else []))
    return [list(regions) for _, regions in marked]


def suggest_regions(marked: Sequence[Marked]) -> list[list[Region]]:
    """For each design, the elements that are not yet among its regions."""
    found = find_regions([design for design, _ in marked], None)
    return [
        [each for each in elements if all(each.points != region.points for region in regions)]
        for elements, (_, regions) in zip(found, marked, strict=True)
    ]


def follow_regions(
    design: Design, earlier: Sequence[Marked], most: int | None = MOST_FOUND
) -> list[Region]:
    """The regions of `earlier` versions as they lie on `design`, then those that it adds.

    A region that is an element's box goes where that element went, and is left out if it is gone.
    Any other keeps its place, in proportion to the width.
    """
    regions: dict[str, Region] = {}
    known: set[Element] = set()
    used: set[Element] = set()
    width, height = size_of(design.pixels)
    for other, its_regions in earlier:
        successors = match_elements(other, design)
        known.update(successors.values())
        anchors = {_region("box", element).points: element for element in other.elements}
        for region in (each for each in its_regions if each.name not in regions):
            if design.elements and region.points in anchors:
                if (element := successors.get(anchors[region.points])) and element not in used:
                    regions[region.name] = _region(region.name, element)
                    used.add(element)
                continue
            moved = region.scaled(width / size_of(other.pixels)[0])
            if min(y for _, y in moved.points) < height:
                regions[region.name] = moved
    taken = {region.name for _, its_regions in earlier for region in its_regions}
    leading = set(sorted(design.elements, key=_is_minor)[:most]) - known
    for element in filter(leading.__contains__, design.elements):
        name = unused_name(_name(element), taken | regions.keys())
        regions[name] = _region(name, element)
    return list(regions.values())


def match_elements(first: Design, second: Design) -> dict[Element, Element]:
    """What each element of `first` has become in `second`. The likeliest pairs are made first."""
    widths = size_of(first.pixels)[0], size_of(second.pixels)[0]
    telling = _unique_marks(first) & _unique_marks(second)
    pairs = [
        (likeness, a, b)
        for a in first.elements
        for b in second.elements
        if (a.kind == b.kind or {a.kind, b.kind} <= _WRITING)
        and (likeness := _likeness(a, b, widths, telling))
    ]
    matches: dict[Element, Element] = {}
    used = set()
    for _, a, b in sorted(pairs, key=lambda pair: -pair[0]):
        if a not in matches and b not in used:
            matches[a] = b
            used.add(b)
    return matches


def _likeness(a: Element, b: Element, widths: tuple[int, int], telling: set[str]) -> float:
    """The evidence that two elements are one, or 0. Nearness alone only breaks ties."""
    (ax, ay, aw, ah), (bx, by, bw, bh) = (
        [side / width for side in each.box] for each, width in zip((a, b), widths, strict=True)
    )
    across, down = min(ax + aw, bx + bw) - max(ax, bx), min(ay + ah, by + bh) - max(ay, by)
    overlap = max(across, 0) * max(down, 0) / max(aw * ah, bw * bh)
    words = SequenceMatcher(None, a.text.casefold().split(), b.text.casefold().split())
    wording = words.ratio() if a.text and b.text else 0
    shared = a.marks & b.marks & telling
    evidence = (
        4 * any(mark.startswith("#") for mark in shared)
        + (3 * wording if wording > 0.5 else 0)
        + 2 * (a.kind == b.kind and a.kind in _ONE_OF_A_KIND)
        + bool(shared)
        + (overlap if overlap > 0.3 else 0)
    )
    return evidence and evidence + 0.1 / (1 + math.hypot(ax - bx, ay - by))


def _unique_marks(design: Design) -> set[str]:
    counts = Counter(mark for element in design.elements for mark in element.marks)
    return {mark for mark, count in counts.items() if count == 1}


def _is_minor(element: Element) -> int:
    """An order in which elements are left out last to first."""
    return 0 if element.kind in _ONE_OF_A_KIND else 2 if element.kind == "text" else 1


def _name(element: Element) -> str:
    if element.kind in ("logo", "navigation") or not element.text:
        return element.kind.capitalize()
    text = shorten(element.text, _LONGEST_TEXT, placeholder="…")
    text = f"{element.text[: _LONGEST_TEXT - 1]}…" if text == "…" else text  # one long word
    return f"{text} ({element.kind})"


def _region(name: str, element: Element) -> Region:
    return Region.box(name, *element.box)
