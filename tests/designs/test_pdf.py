import sys

import pytest
from documents import POSTER, needs_pdfium, pdf

import saccadia as sc
from saccadia.designs.pdf import draw_pdf
from saccadia.images import size_of

pytestmark = needs_pdfium


@pytest.fixture
def file(tmp_path):
    return tmp_path / "poster.pdf"


def test_a_page_has_its_printed_width_and_its_blocks(file):
    file.write_bytes(pdf(POSTER))
    design = draw_pdf(file, 1)
    assert size_of(design.pixels) == (800, 1200)
    assert design.width_cm == pytest.approx(400 / 72 * 2.54)
    assert [(element.kind, element.text) for element in design.elements] == [
        ("headline", "Summer fair"),
        ("picture", ""),
        ("text", "Games and music all day long"),
        ("text", "Free entry"),
    ]
    assert design.elements[1].box == (200, 300, 400, 300)


@pytest.mark.parametrize("extra", ["", "/Rotate 90", "/Rotate 180", "/CropBox[30 40 350 580]"])
def test_the_blocks_hold_all_the_ink_however_the_page_is_turned_or_cut(file, extra):
    file.write_bytes(pdf(POSTER, extra=extra))
    design = draw_pdf(file, 1)
    assert len(design.elements) == 4
    for x, y, width, height in (element.box for element in design.elements):
        block = design.pixels[y : y + height, x : x + width]
        assert block.min() < 100
        block[:] = 255
    assert design.pixels.min() == 255


def test_sideways_text_is_one_block(file):
    file.write_bytes(pdf("BT /F 20 Tf 0 1 -1 0 50 100 Tm (Sideways words) Tj ET"))
    assert [element.text for element in draw_pdf(file, 1).elements] == ["Sideways words"]


def test_faults_are_named(file, monkeypatch):
    for content, page, cause in (
        (pdf(POSTER), 2, "has no page 2"),
        (b"%PDF-1.4 cut", 1, "damaged"),
        (pdf("", size=(900, 14_000_000)), 1, "past the limit"),
    ):
        file.write_bytes(content)
        with pytest.raises(sc.InputError, match=cause):
            draw_pdf(file, page)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(sc.InputError, match=r'pip install "\.\[pages\]"'):
        draw_pdf(file, 1)
