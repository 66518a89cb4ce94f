"""Screens, and long pages viewed one screen at a time."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from saccadia.arrays import Array, Point, Size
from saccadia.designs.sizes import banner_width
from saccadia.errors import InputError, check_choice
from saccadia.geometry import DEFAULT_SPAN_DEG, Screen, is_page, is_strip
from saccadia.images import ImageLike, Pixels, as_pixels, ppd_of, size_of
from saccadia.lattice import Lattice
from saccadia.limits import MAX_SCREENS, MAX_TABLE_ROWS
from saccadia.models.contract import Model
from saccadia.models.simulation import SimulationOptions
from saccadia.notebooks import render
from saccadia.scanpath import Scanpath

# Each preset is a screen and its height, in the pixels that a web page is laid out in.
SCREENS = {
    "desktop": (Screen(width_px=1920, width_cm=53, distance_cm=65), 1080),
    "laptop": (Screen(width_px=1440, width_cm=30, distance_cm=50), 900),
    "phone": (Screen(width_px=390, width_cm=6.5, distance_cm=32), 844),
}
_DEFAULT_SHAPE = 10 / 16  # a screen's height over its width, where no preset says
_SLACK = 0.1  # an image this much taller than a screen still counts as one


@dataclass(frozen=True)
class PageLayout:
    """How an image of `size` meets the eye: its scale, and how much of it shows at a time."""

    size: Size
    ppd: float
    screen_height: int

    @property
    def tops(self) -> list[int]:
        """The first row of each screen. The last screen ends with the page, so it may overlap."""
        last = self.size[1] - self.screen_height
        return [*range(0, last, self.screen_height), last]

    @property
    def novelty(self) -> Array:
        """The fraction of each screen that no earlier screen showed."""
        return np.diff(self.tops, prepend=-self.screen_height) / self.screen_height

    @property
    def screens(self) -> float:
        """The image's height in screens."""
        return self.size[1] / self.screen_height

    @property
    def scrolls(self) -> bool:
        return self.screen_height < self.size[1]

    def describe(self) -> str:
        """The layout in words.

        >>> PageLayout((1440, 3000), 40, 900).describe()
        'viewed one screen at a time: 4 screens of 1440×900 pixels, each 36° × 22°'
        """
        width, height = self.size[0], self.screen_height
        field = f"{width / self.ppd:.0f}° × {height / self.ppd:.0f}°"
        if not self.scrolls:
            return f"viewed whole: {width}×{height} pixels, {field}"
        screens = f"{len(self.tops)} screens of {width}×{height} pixels"
        return f"viewed one screen at a time: {screens}, each {field}"


@dataclass(frozen=True, eq=False)
class PageGaze:
    """Scanpaths and, if asked for, a heatmap grid that sums to 1, over the whole of an image."""

    pixels: Pixels = field(repr=False)
    layout: PageLayout
    paths: list[Scanpath] = field(repr=False)
    heat: Array | None = field(repr=False)

    def _repr_png_(self) -> bytes:
        png: bytes = render(self)
        return png


def lay_out(
    pixels: Pixels,
    *,
    ppd: float | None = None,
    screen: str | None = None,
    width_px: float | None = None,
) -> PageLayout:
    """Fit an image's width to a preset `screen`; without one, only a very tall image scrolls.

    It takes only `width_px` of the screen's pixels if that is given, as a standard banner does.
    """
    width, height = size = size_of(pixels)
    if screen is None:
        ppd = ppd_of(pixels, ppd)
        shown = _DEFAULT_SHAPE * max(width, DEFAULT_SPAN_DEG * ppd) if is_page(size) else height
    elif ppd is None:
        preset, height_px = SCREENS[check_choice("screen", screen, SCREENS)]
        scale = width / min(width_px or banner_width(size) or math.inf, preset.width_px)
        if not width_px and is_strip(size):  # at its own size, or smaller if it would not fit
            scale = max(width / (banner_width(size) or width), height / height_px)
        ppd, shown = preset.ppd * scale, height_px * scale
    else:
        raise InputError("give either a screen or ppd, not both")
    if height > MAX_SCREENS * shown:
        raise InputError(f"a {width}×{height} page is past the limit of {MAX_SCREENS} screens")
    return PageLayout(size, ppd, height if height <= (1 + _SLACK) * shown else max(1, round(shown)))


def simulate_page(
    model: Model,
    image: ImageLike,
    *,
    ppd: float | None = None,
    screen: str | None = None,
    layout: PageLayout | None = None,
    viewers: int = 15,
    fixations: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    temperature: float = 1.0,
    start: Point | None = None,
    heatmap: bool = True,
) -> PageGaze:
    """`Model.simulate` for any image, scrolling through it where it is taller than the screen.

    The last screen gets the fraction of `fixations` or `seconds` that it newly shows. The eye meets
    each later screen at its centre, which is left out of the path.

    Args:
        model: The model that predicts the gaze.
        image: A file, a Pillow image, an array or a `LinearImage`.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        screen: "desktop", "laptop" or "phone": the screen whose width the image fills.
        layout: A ready layout, which takes the place of `ppd` and `screen`.
        viewers: How many viewers to simulate.
        fixations: Fixations on each screen, the start included; 9 by default.
        seconds: Seconds on each screen, instead of `fixations`.
        seed: Fixes every random choice.
        temperature: Below 1, a probabilistic model makes more typical choices.
        start: Where the eye meets the first screen, as (x, y) in pixels; by default its centre.
        heatmap: Whether to work out the page's heatmap too.
    """
    pixels = as_pixels(image)
    layout = layout or lay_out(pixels, ppd=ppd, screen=screen)
    options = SimulationOptions(
        viewers=viewers,
        fixations=fixations,
        seconds=seconds,
        seed=seed,
        temperature=temperature,
        start=start,
    )
    if options.rows * len(layout.tops) > MAX_TABLE_ROWS:
        raise InputError(f"viewers × fixations × screens is past the limit of {MAX_TABLE_ROWS:,}")
    screens, grids = [], []
    for top, novelty in zip(layout.tops, layout.novelty, strict=True):
        viewing = model.view(pixels[top : top + layout.screen_height, :], layout.ppd)
        screens.append(viewing.simulate(**_on_screen(options, top, novelty).keywords))
        if heatmap:
            grids.append(viewing.heatmap_grid())
    if not layout.scrolls:
        return PageGaze(pixels, layout, screens[0], grids[0] if heatmap else None)
    paths = [_join_paths(parts, layout) for parts in zip(*screens, strict=True)]
    return PageGaze(pixels, layout, paths, _join_grids(grids, layout) if heatmap else None)


def _on_screen(options: SimulationOptions, top: int, novelty: float) -> SimulationOptions:
    """The options for the screen that begins at row `top`, of which `novelty` is new."""
    return replace(
        options,
        fixations=options.fixations and 1 + math.ceil(novelty * (options.fixations - 1)),
        seconds=options.seconds and novelty * options.seconds,
        seed=int(np.random.default_rng([options.seed, top]).integers(2**63))
        if top
        else options.seed,
        start=None if top else options.start,
    )


def _join_paths(parts: tuple[Scanpath, ...], layout: PageLayout) -> Scanpath:
    """One viewer's path on each screen, as one path on the page."""
    columns = [
        np.stack([part.x, part.y + top, part.duration_ms])[:, 1 if top else 0 :]
        for part, top in zip(parts, layout.tops, strict=True)
    ]
    return Scanpath(*np.concatenate(columns, axis=1))


def _join_grids(grids: list[Array], layout: PageLayout) -> Array:
    """Each screen's heatmap grid, weighted by its viewing time, as one grid on the page."""
    rows, columns = grids[0].shape
    by_pixel_row = np.zeros((layout.size[1], columns))
    for grid, top, novelty in zip(grids, layout.tops, layout.novelty, strict=True):
        stretched = Lattice.of(grid, (columns, layout.screen_height)).pixel_mass(grid)
        by_pixel_row[top : top + layout.screen_height] += novelty * stretched
    page_rows = round(rows * layout.size[1] / layout.screen_height)
    page = Lattice.of(by_pixel_row, (columns, page_rows)).pixel_mass(by_pixel_row)
    page /= page.sum()
    return page
