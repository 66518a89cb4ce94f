"""Scanpaths and heatmaps on Matplotlib axes, whose coordinates are the image's pixels."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from saccadia.arrays import Array, Size
from saccadia.display.pictures import TYPICAL_DURATION_MS
from saccadia.errors import InputError, check_count, check_number
from saccadia.images import ImageLike, as_pixels, size_of, to_picture
from saccadia.scanpath import Scanpath

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIDE_PX = 2400  # of the embedded image: 300 dots per inch across a page
_MOST_NUMBERED = 30


def plot_scanpaths(
    paths: Scanpath | Iterable[Scanpath] | Mapping[str, Scanpath],
    image: ImageLike | None = None,
    *,
    ax: "Axes | None" = None,
    size: Size | None = None,
    color: str = "order",
    colorbar: bool = True,
    label: str | None = None,
) -> "Axes":
    """Draw one scanpath or many, as vectors. A disc's area is its fixation's duration.

    A lone path's fixations are numbered.

    Args:
        paths: A scanpath, several, or a mapping from subjects to them.
        image: The image to draw over, which the axes then span.
        ax: The Matplotlib axes to draw on; by default new ones.
        size: The (width, height) in pixels that the axes span without an image.
        color: "order", "time", or any Matplotlib colour.
        colorbar: Whether a bar explains the colours of "order" or "time".
        label: What a legend calls paths of one colour.
    """
    from matplotlib import colors, patheffects
    from matplotlib.collections import LineCollection

    if isinstance(paths, Scanpath):
        paths = [paths]
    drawn = list(paths.values() if isinstance(paths, Mapping) else paths)
    if not all(isinstance(path, Scanpath) for path in drawn) or not any(map(len, drawn)):
        raise InputError("paths must be a Scanpath with fixations, or several of them")
    if color not in ("order", "time") and not colors.is_color_like(color):
        raise InputError(f'color must be "order", "time" or a Matplotlib colour, not {color!r}')
    steps = [path.onset_ms if color == "time" else 1.0 + np.arange(len(path)) for path in drawn]
    if np.isnan(values := np.concatenate(steps)).any():
        raise InputError('color="time" needs onsets or durations; use color="order"')
    ax, is_lone = _backdrop(ax, image, size), len(drawn) == 1
    xy = np.concatenate([path.xy for path in drawn])
    durations = np.concatenate([path.duration_ms for path in drawn])
    is_scaled = color in ("order", "time")
    lines = LineCollection(
        [path.xy for path in drawn],
        colors="white" if is_scaled else color,
        linewidths=1.2 if is_lone else 0.5,
        alpha=1 if is_lone else 0.6,
    )
    if is_scaled:  # so that it shows on any background
        edge = patheffects.withStroke(linewidth=2.2 if is_lone else 1, foreground="0.15")
        lines.set_path_effects([edge])
    ax.add_collection(lines)
    areas = (110 if is_lone else 16) * np.nan_to_num(durations / TYPICAL_DURATION_MS, nan=1)
    paint: dict[str, Any] = {"c": values, "cmap": "viridis"} if is_scaled else {"color": color}
    discs = ax.scatter(
        xy[:, 0],
        xy[:, 1],
        s=areas,
        edgecolors="white",
        linewidths=0.6,
        zorder=3,
        label=label,
        **paint,
    )
    if is_lone and len(xy) <= _MOST_NUMBERED:
        outline = [patheffects.withStroke(linewidth=1.4, foreground="0.1")]
        style: dict[str, Any] = {"ha": "center", "va": "center_baseline", "path_effects": outline}
        for number, (x, y) in enumerate(xy.tolist(), 1):
            ax.text(x, y, str(number), color="white", size=7, zorder=4, clip_on=True, **style)
    if is_scaled and colorbar:
        bar = _colorbar(ax, discs, "Time, ms" if color == "time" else "Fixation")
        bar.locator.set_params(integer=True)
    return ax


def plot_heatmap(
    heat: ArrayLike,
    image: ImageLike | None = None,
    *,
    ax: "Axes | None" = None,
    size: Size | None = None,
    vmax: float | None = None,
    cmap: str = "inferno",
    colorbar: bool = True,
) -> "Axes":
    """Draw a map of attention, in multiples of a uniform density.

    Args:
        heat: An (H, W) map, or any grid that spans the image.
        image: The image to draw over, where low values are clear. The axes span it, or one that
            they already show.
        ax: The Matplotlib axes to draw on; by default new ones.
        size: The (width, height) in pixels that the axes span without an image; by default the
            map's.
        vmax: The multiple at which the colours end; by default the peak. The same `vmax` puts
            several maps on one scale.
        cmap: The name of a Matplotlib colour map.
        colorbar: Whether a bar explains the colours.
    """
    from matplotlib import colormaps, colors

    values = np.asarray(heat, np.float64)
    if values.ndim != 2 or values.size == 0 or not 0 <= values.min() <= values.max() < np.inf:
        raise InputError("heat must be a 2-D array of finite values that are not negative")
    if cmap not in colormaps:
        raise InputError(f"cmap must name a Matplotlib colour map, such as inferno, not {cmap!r}")
    density = values / (values.mean() or 1)
    top = density.max() or 1 if vmax is None else check_number("vmax", vmax, 0, above=True)
    has_image = ax is not None and bool(ax.images)
    ax = _backdrop(ax, image, size or (None if has_image else size_of(values)))
    left, right, *rows = (
        ax.images[0].get_extent() if ax.images else (*ax.get_xlim(), *ax.get_ylim())
    )
    levels: Array = np.linspace(0, 1, 256)
    palette = colormaps[cmap](levels)
    if ax.images:
        palette[:, 3] = 0.8 * np.minimum(levels / 0.3, 1) ** 0.7
    layer = ax.imshow(
        density,
        colors.ListedColormap(palette),
        vmin=0,
        vmax=top,
        extent=(left, right, rows[0], rows[1]),
        origin="upper",
        interpolation="bilinear",
        interpolation_stage="data",
    )
    if colorbar:
        _colorbar(ax, layer, "Density, × uniform", "max" if density.max() > top else "neither")
    return ax


def _backdrop(ax: "Axes | None", image: ImageLike | None, size: Size | None) -> "Axes":
    """Axes with y downward, and the image on them."""
    pixels = None if image is None else as_pixels(image)
    size = size if pixels is None else size_of(pixels)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    if size is None:
        ax.yaxis.set_inverted(True)
    else:
        width, height = check_count("a width", size[0]), check_count("a height", size[1])
        if pixels is not None:
            scale = min(1, _SIDE_PX / (width * height) ** 0.5)
            shown = max(1, round(scale * width)), max(1, round(scale * height))
            # Without interpolation, a PDF or an SVG file holds the pixels themselves.
            picture = to_picture(pixels, shown)
            ax.imshow(picture, extent=(0, width, height, 0), origin="upper", interpolation="none")
        ax.set(xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[])
    ax.set_aspect("equal")
    return ax


def _colorbar(ax: "Axes", layer: Any, label: str, extend: str = "neither") -> Any:
    """A bar about as tall as the image."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    fraction = min(0.15, 0.046 * abs((top - bottom) / (right - left)))
    return ax.figure.colorbar(layer, ax=ax, label=label, extend=extend, fraction=fraction, pad=0.04)
