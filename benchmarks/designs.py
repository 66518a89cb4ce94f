"""Designs that no model was trained on, with named regions, obvious changes and look-alikes.

Photographs come from Matplotlib, scikit-learn and OSIE's test split in `$SACCADIA_DATA`.
Run with a folder's name to write each design there, with its changes and its regions.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont, ImageOps
from timing import data_folder

from saccadia.analysis.pages import SCREENS
from saccadia.analysis.regions import Region

# Each obvious change, and the region that must get less attention for it.
CHANGES = {
    "button removed": "Button",
    "button faint": "Button",
    "headline removed": "Headline",
    "face swapped for a room": "Face",
}
FINE = 2  # designs are drawn at 2×, and reduced for 1×
SHIFT_PX = 3
ROOM = "1087.jpg"
INK, GREY, WHITE = "#14171f", "#667085", "#ffffff"
_MATPLOTLIB = Path(matplotlib.get_data_path())


@cache
def _photo(name):
    if name == "grace_hopper.jpg":
        return Image.open(_MATPLOTLIB / "sample_data" / name).convert("RGB")
    if name in ("china.jpg", "flower.jpg"):
        from sklearn.datasets import load_sample_image

        return Image.fromarray(load_sample_image(name))
    return Image.open(data_folder() / "osie/stimuli" / name).convert("RGB")


@cache
def _font(size, bold):
    if bold:
        return ImageFont.truetype(_MATPLOTLIB / "fonts/ttf/DejaVuSans-Bold.ttf", FINE * size)
    return ImageFont.load_default(FINE * size)


class Sheet:
    """A drawing in layout pixels, which makes one `change` and notes where its named parts are."""

    def __init__(self, size, paper, change):
        self.picture = Image.new("RGB", (FINE * size[0], FINE * size[1]), paper)
        self.pen = ImageDraw.Draw(self.picture)
        self.change, self.boxes = change, {}

    def panel(self, x, y, width, height, fill, radius=0, edge=None, name=None):
        corners = [FINE * side for side in (x, y, x + width, y + height)]
        self.pen.rounded_rectangle(corners, FINE * radius, fill, edge, FINE)
        self.mark(name, x, y, width, height)

    def text(self, x, y, words, size, fill=INK, *, bold=False, centred=False, name=None):
        place, font = (FINE * x, FINE * y), _font(size, bold)
        style = {"anchor": "ma", "align": "center"} if centred else {}
        style |= {"font": font, "spacing": FINE * size * 0.3}
        left, top, right, bottom = (
            side / FINE for side in self.pen.textbbox(place, words, **style)
        )
        self.mark(name, left - 8, top - 8, right - left + 16, bottom - top + 16)
        if not (name == "Headline" and self.change == "headline removed"):
            self.pen.text(place, words, fill, **style)

    def button(self, x, y, width, height, words, fill, ink=WHITE):
        self.mark("Button", x - 8, y - 8, width + 16, height + 16)
        if self.change == "button faint":
            paper = np.array(self.picture.getpixel((FINE * x, FINE * y)))
            colour = np.array(ImageColor.getrgb(fill))
            fill, ink = (tuple((paper + k * (colour - paper)).astype(int)) for k in (0.05, 0.14))
        if self.change != "button removed":
            self.panel(x, y, width, height, fill, height // 4)
            font, middle = _font(round(0.34 * height), True), (x + width / 2, y + height / 2)
            self.pen.text([FINE * side for side in middle], words, ink, font, "mm")

    def photo(self, x, y, width, height, file, radius=0, *, focus=(0.5, 0.3), face=None, name=None):
        """`face` is the face's box, in fractions of the photograph as placed."""
        if face:
            left, top, wide, high = np.multiply(face, (width, height) * 2)
            self.mark("Face", x + left, y + top, wide, high)
            file = ROOM if self.change == "face swapped for a room" else file
        size = FINE * width, FINE * height
        mask = Image.new("L", size)
        ImageDraw.Draw(mask).rounded_rectangle((0, 0, *size), FINE * radius, 255)
        fitted = ImageOps.fit(_photo(file), size, centering=focus)
        self.picture.paste(fitted, (FINE * x, FINE * y), mask)
        self.mark(name, x, y, width, height)

    def logo(self, x, y, words, size, colour, ink=INK):
        self.panel(x, y, 1.2 * size, 1.2 * size, colour, size // 3)
        self.text(x + 1.6 * size, y, words, size, ink, bold=True)
        width = 1.6 * size + _font(size, True).getlength(words) / FINE
        self.mark("Logo", x - 8, y - 8, width + 16, 1.2 * size + 16)

    def links(self, x, y, words, step, size=16, fill=GREY):
        for place, word in enumerate(words):
            self.text(x + place * step, y, word, size, fill)
        self.mark("Navigation", x - 12, y - 12, step * len(words), size + 28)

    def mark(self, name, *box):
        if name:
            self.boxes[name] = tuple(round(side) for side in box)


def landing(s):
    s.logo(80, 34, "Compile", 24, "#4f46e5")
    s.links(900, 38, ["Courses", "Mentors", "Pricing", "Sign in"], 120)
    s.text(80, 210, "Learn to code\nfrom the best", 68, bold=True, name="Headline")
    words = "Short lessons, real projects and a mentor who\nreads every line that you write."
    s.text(80, 420, words, 24, GREY, name="Text")
    s.button(80, 530, 250, 64, "Start for free", "#4f46e5")
    s.photo(840, 140, 520, 540, "grace_hopper.jpg", 28, focus=(0.5, 0), face=(0.3, 0.2, 0.42, 0.45))
    s.panel(0, 750, 1440, 150, "#f4f5fb")
    for column, (figure, label) in enumerate(
        [("120", "courses"), ("4.9", "stars"), ("8k", "pupils")]
    ):
        s.text(320 + 400 * column, 785, figure, 34, bold=True, centred=True)
        s.text(320 + 400 * column, 835, label, 17, GREY, centred=True)
    s.mark("Figures", 240, 770, 960, 100)


def banner(s):
    s.photo(170, 0, 130, 250, "1108.jpg", focus=(0.33, 0.5), face=(0.2, 0, 0.55, 0.33))
    s.logo(16, 16, "Ladle", 15, "#e8590c")
    s.text(16, 68, "Dinner in\n15 minutes", 23, bold=True, name="Headline")
    s.text(16, 142, "First box half price", 14, GREY, name="Text")
    s.button(16, 190, 130, 42, "Order now", "#e8590c")


def phone(s):
    s.logo(24, 56, "Strum", 20, "#22c58b", WHITE)
    s.photo(24, 116, 342, 320, "1433.jpg", 24, focus=(0.3, 0), face=(0.25, 0.02, 0.3, 0.3))
    s.text(24, 468, "Play your first\nsong today", 34, WHITE, bold=True, name="Headline")
    s.text(24, 578, "Ten minutes a day, with feedback\non every chord.", 18, "#98a2b3", name="Text")
    s.button(24, 676, 342, 56, "Begin lesson one", "#22c58b", INK)
    s.panel(0, 774, 390, 70, "#1d2330")
    s.links(34, 796, ["Home", "Songs", "Tuner", "Profile"], 90, 14, "#98a2b3")


def poster(s):
    s.text(350, 60, "HARVEST\nFESTIVAL", 92, "#7a1f12", bold=True, centred=True, name="Headline")
    s.photo(70, 310, 560, 400, "1502.jpg", 12, face=(0.42, 0.1, 0.26, 0.36))
    s.text(350, 740, "21 September, Mill Meadow", 32, bold=True, centred=True, name="Date")
    s.text(350, 792, "Food, music and games from noon", 22, "#6b4f2a", centred=True, name="Text")
    s.button(400, 880, 230, 62, "Get tickets", "#7a1f12")
    s.logo(70, 898, "Valley Farms", 22, "#3f7d20")


def dashboard(s):
    s.panel(0, 0, 240, 900, "#111827")
    s.logo(28, 32, "Ledger", 22, "#38bdf8", WHITE)
    for row, word in enumerate(["Overview", "Invoices", "Customers", "Reports", "Settings"]):
        s.text(28, 130 + 52 * row, word, 17, "#9ca3af")
    s.mark("Navigation", 12, 112, 200, 270)
    s.text(290, 44, "Revenue is up 18%", 40, bold=True, name="Headline")
    s.button(1180, 42, 210, 54, "New invoice", "#0369a1")
    cards = [("Income", "$48,210"), ("Costs", "$17,950"), ("Overdue", "$2,340"), ("Clients", "312")]
    for column, (label, figure) in enumerate(cards):
        s.panel(290 + 280 * column, 140, 260, 120, WHITE, 14, "#e4e7ec")
        s.text(314 + 280 * column, 162, label, 15, GREY)
        s.text(314 + 280 * column, 196, figure, 28, bold=True)
    s.mark("Figures", 290, 140, 1100, 120)
    s.panel(290, 290, 700, 560, WHITE, 14, "#e4e7ec", name="Chart")
    s.text(314, 312, "Income by month", 18)
    for month, height in enumerate([150, 190, 170, 240, 220, 280, 260, 330, 310, 370, 350, 430]):
        s.panel(326 + 54 * month, 810 - height, 34, height, "#7dd3fc", 6)
    s.panel(1010, 290, 380, 560, WHITE, 14, "#e4e7ec", name="List")
    for row in range(9):
        s.text(1034, 318 + 58 * row, f"Invoice {2041 - row}", 16)
        s.text(1300, 318 + 58 * row, f"${(row * 373 + 540) % 900 + 100}", 16, GREY)


def shop(s):
    s.logo(80, 30, "Wicker", 24, "#be185d")
    s.links(520, 36, ["New", "Bags", "Home", "Sale"], 110)
    s.panel(0, 92, 1440, 1, "#e4e7ec")
    s.photo(80, 130, 660, 540, "1099.jpg", 16, name="Product")
    for column, file in enumerate(["1369.jpg", "1423.jpg", "1489.jpg", "flower.jpg"]):
        s.photo(80 + 170 * column, 700, 150, 140, file, 12)
    s.mark("Thumbnails", 80, 700, 660, 140)
    s.text(820, 150, "The market\nbasket", 54, bold=True, name="Headline")
    s.text(820, 320, "$64.00", 34, "#be185d", name="Price")
    words = (
        "Woven from seagrass, with leather handles.\nIt holds a week of vegetables.\nFree returns."
    )
    s.text(820, 400, words, 20, GREY, name="Text")
    s.button(820, 550, 320, 66, "Add to basket", "#be185d")


def newsletter(s):
    s.panel(0, 0, 1440, 84, "#0f3d3e")
    s.logo(120, 26, "Remote Weekly", 24, "#f2c94c", WHITE)
    s.links(960, 32, ["Jobs", "Guides", "About"], 130, fill="#cfe3e0")
    s.photo(120, 150, 600, 450, "1405.jpg", 20, face=(0.2, 0.06, 0.3, 0.42))
    s.text(790, 180, "Work from\nanywhere", 64, "#0f3d3e", bold=True, name="Headline")
    s.text(790, 380, "The best remote jobs, every Monday.", 24, GREY, name="Text")
    s.button(790, 480, 240, 62, "Subscribe", "#0f3d3e")
    stories = {
        "china.jpg": "A month abroad",
        "1062.jpg": "Beach offices",
        "1489.jpg": "Small desks",
    }
    for column, (file, title) in enumerate(stories.items()):
        s.photo(120 + 410 * column, 680, 150, 130, file, 12)
        s.text(290 + 410 * column, 720, f"{title}\n4 min read", 19)
    s.mark("Stories", 120, 680, 1200, 130)


@dataclass(frozen=True)
class Design:
    """A design of `size` layout pixels, which is seen at `ppd` of them to the degree."""

    draw: Callable[[Sheet], None]
    size: tuple[int, int]
    paper: str
    ppd: float
    screen: str | None  # on which it is shown, or None for print

    def image(self, change=None, *, scale=1):
        """The pixels at 1× or 2×, as designed or with one of `changes`."""
        return np.asarray(self._sheet(change).picture.reduce(FINE // scale))

    def regions(self, *, scale=1, shift=(0, 0)):
        """The named boxes, which stay where they are under every change."""
        return [
            Region.box(name, *(scale * np.add(box, (*shift, 0, 0))).tolist())
            for name, box in self._sheet(None).boxes.items()
        ]

    @property
    def changes(self):
        """The obvious changes that this design allows, each with the region that loses by it."""
        boxes = self._sheet(None).boxes
        return {change: region for change, region in CHANGES.items() if region in boxes}

    def look_alikes(self):
        """The pixels, regions and ppd of versions that a person would take for this one."""
        pixels, file = self.image(), BytesIO()
        Image.fromarray(pixels).save(file, "JPEG", quality=75)
        padded = np.pad(pixels, [(SHIFT_PX, 0), (SHIFT_PX, 0), (0, 0)], "edge")
        right, down = padded[SHIFT_PX:, :-SHIFT_PX], padded[:-SHIFT_PX, SHIFT_PX:]
        return {
            "shifted right": (right, self.regions(shift=(SHIFT_PX, 0)), self.ppd),
            "shifted down": (down, self.regions(shift=(0, SHIFT_PX)), self.ppd),
            "JPEG": (np.asarray(Image.open(file)), self.regions(), self.ppd),
            "2×": (self.image(scale=2), self.regions(scale=2), 2 * self.ppd),
        }

    def _sheet(self, change):
        sheet = Sheet(self.size, self.paper, change)
        self.draw(sheet)
        return sheet


_LAPTOP, _PHONE = (SCREENS[name][0].ppd for name in ("laptop", "phone"))
DESIGNS = {
    "landing": Design(landing, (1440, 900), WHITE, _LAPTOP, "laptop"),
    "banner": Design(banner, (300, 250), "#fff4e6", _LAPTOP, "laptop"),
    "phone": Design(phone, (390, 844), "#0f131c", _PHONE, "phone"),
    "poster": Design(poster, (700, 990), "#f9e4b7", 30.0, None),
    "dashboard": Design(dashboard, (1440, 900), "#f6f7f9", _LAPTOP, "laptop"),
    "shop": Design(shop, (1440, 900), WHITE, _LAPTOP, "laptop"),
    "newsletter": Design(newsletter, (1440, 900), "#fbfaf6", _LAPTOP, "laptop"),
}

if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for name, design in DESIGNS.items():
        for change in None, *design.changes:
            stem = f"{name} {change or ''}".strip().replace(" ", "-")
            Image.fromarray(design.image(change)).save(folder / f"{stem}.png", compress_level=1)
        (folder / f"{name}.json").write_text(json.dumps([vars(each) for each in design.regions()]))
