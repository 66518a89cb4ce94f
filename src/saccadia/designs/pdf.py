"""A page of a PDF as pixels, with its blocks of text and its pictures."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from threading import Lock
from typing import Any

import numpy as np

from saccadia.decoding import check_pixel_count
from saccadia.designs.design import Box, Design, Element, refuse_without_extra
from saccadia.errors import InputError

_CM_PER_POINT = 2.54 / 72
_MARGIN = 5  # points
_MOST_CHARACTERS = 50_000
_pdfium = Lock()  # the library is not safe for threads


def count_pages(path: Path) -> int:
    """The number of pages, or 0 for a file whose fault `draw_pdf` will name."""
    with suppress(InputError), _opened(path) as document:
        return len(document)
    return 0


def draw_pdf(path: Path, number: int) -> Design:
    """Page `number`, from 1: at 2 pixels a point if it is small, else at 1, up to 2,400 wide."""
    with _opened(path) as document:
        if number > len(document):
            raise InputError(f"{path} has no page {number}; its last is {len(document)}")
        page = document[number - 1]
        width, height = page.get_size()
        scale = 2 if width <= 1000 else min(1, 2400 / width)
        check_pixel_count((math.ceil(scale * width), math.ceil(scale * height)))
        bitmap = page.render(scale=scale, rev_byteorder=True)
        to_pixel = bitmap.get_posconv(page).to_bitmap

        def box_of(left: float, bottom: float, right: float, top: float) -> Box:
            corners = np.sort([to_pixel(left, bottom), to_pixel(right, top)], axis=0)
            (x, y), (x2, y2) = np.clip(corners, 0, (bitmap.width, bitmap.height)).tolist()
            return x, y, x2 - x, y2 - y

        area = bitmap.width * bitmap.height
        pictures = [box_of(*bounds) for bounds in _picture_bounds(page)]
        elements = _text_elements(page.get_textpage(), box_of) + [
            Element("picture", "", box) for box in pictures if 0.002 < box[2] * box[3] / area < 0.8
        ]
        return Design(
            np.array(bitmap.to_numpy()[..., :3]),
            tuple(sorted(elements, key=lambda element: element.box[1::-1])),
            width_cm=width * _CM_PER_POINT,
        )


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        import pypdfium2
    except ImportError:
        refuse_without_extra("reading a PDF")
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(path)) as document:
            document.init_forms()
            yield document
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        cause = "has a password; save a copy without one" if locked else "is damaged, or no PDF"
        raise InputError(f"{path} {cause}") from None


def _picture_bounds(page: Any) -> Iterator[tuple[float, ...]]:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    for part in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
        bounds = part.get_bounds()
        while (part := part.container) is not None:  # each group has coordinates of its own
            bounds = part.get_matrix().on_rect(*bounds)
        yield bounds


@dataclass
class _Block:
    """Neighbouring characters of one height, with their bounds in points, counted upwards."""

    text: str
    height: float
    left: float
    bottom: float
    right: float
    top: float

    @property
    def bounds(self) -> tuple[float, ...]:
        """With a margin, since the eye reads a line without landing right on it."""
        return self.left - _MARGIN, self.bottom - _MARGIN, self.right + _MARGIN, self.top + _MARGIN

    def takes(self, other: "_Block") -> bool:
        """Add the next character, if it goes on from this block."""
        across = max(other.left - self.right, self.left - other.right) / self.height
        down = max(other.bottom - self.top, self.bottom - other.top) / self.height
        begins_line = self.text.endswith("\n")
        if abs(other.height / self.height - 1) > 0.2 or down > 0.7 or across > 1 + 5 * begins_line:
            return False
        self.text += other.text
        self.left, self.bottom = min(self.left, other.left), min(self.bottom, other.bottom)
        self.right, self.top = max(self.right, other.right), max(self.top, other.top)
        return True


def _text_elements(text: Any, box_of: Callable[..., Box]) -> list[Element]:
    """Blocks of text. The tallest type is the headline, and other tall type makes headings."""
    from pypdfium2.raw import FPDFText_GetCharAngle

    blocks: list[_Block] = []
    for index in range(min(text.count_chars(), _MOST_CHARACTERS)):
        character = text.get_text_range(index, 1)
        left, bottom, right, top = text.get_charbox(index, loose=True)
        is_sideways = abs(math.sin(FPDFText_GetCharAngle(text, index))) > 0.7
        if character.strip() and (height := right - left if is_sideways else top - bottom) > 0:
            block = _Block(character, height, left, bottom, right, top)
            if not (blocks and blocks[-1].takes(block)):
                blocks.append(block)
        elif blocks:
            blocks[-1].text += character
    boxed = [(block, box_of(*block.bounds)) for block in blocks if len(block.text.strip()) > 1]
    boxed = [(block, box) for block, box in boxed if min(box[2:]) > 2]
    if not boxed:
        return []
    usual = median(block.height for block, _ in boxed for _ in block.text)
    tallest = max((block for block, _ in boxed), key=lambda block: block.height)
    return [
        Element(
            "headline" if block is tallest else "heading" if block.height > 1.3 * usual else "text",
            " ".join(block.text.split()),
            box,
        )
        for block, box in boxed
    ]
