"""From the positions in an export to positions on the image."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from saccadia.arrays import Point
from saccadia.data.runs import first_rows, run_starts
from saccadia.data.trackers.display import Display, OnImages, Rect
from saccadia.data.trackers.export import NO_IMAGE, Export, Request
from saccadia.errors import InputError, InputWarning

ORIGINS = ("top-left", "bottom-left", "centre")

_RECT = ("left", "top", "width", "height")
_STATED = (*_RECT, "media_width", "media_height")
_ANY_SIZE = (math.inf, math.inf)


def from_origin(table: pl.DataFrame, export: Export, request: Request) -> pl.DataFrame:
    """Positions from the top-left corner, for a table whose y rises from another origin."""
    if request.origin == "top-left":
        return table
    if not export.is_own:
        raise InputError(f"`origin` is for tables of your own; that of {export.format} is known")
    span, display = export.traits.span, request.display
    if not (extent := (span, span) if span else display.screen_px or display.image_px):
        raise InputError(
            "`origin` needs the size of the screen or the image, like `screen_px=(1920, 1080)`"
        )
    left, top = (extent[0] / 2, extent[1] / 2) if request.origin == "centre" else (0, extent[1])
    x, y = pl.col("x"), pl.col("y")
    is_placeholder = (x == 0) & (y == 0) & (request.origin != "centre")
    return table.with_columns(x + left, y=pl.when(is_placeholder).then(0).otherwise(top - y))


def on_images(
    table: pl.DataFrame, export: Export, display: Display, path: Path
) -> tuple[pl.DataFrame, dict[str, Point], list[str]]:
    """Positions in image pixels where the images can be placed; what they lie in; and remarks.

    Other positions are in screen pixels. The placeholder (0, 0) stays, so that scoring knows it.
    """
    traits, screen_px = export.traits, display.screen_px or export.screen_px
    stated = [name for name in _STATED if name in table.columns]
    names = (
        table["image"].gather(run_starts(table, ["image"])).unique(maintain_order=True).to_list()
    )
    is_placed = display.maps_to_images and not isinstance(display, OnImages)
    if not (stated or traits.span or screen_px or is_placed):
        return table, dict.fromkeys(names, _ANY_SIZE), []
    sizes = _sizes(names, display)
    firsts = first_rows(table, ["image", *stated])
    showings = np.flatnonzero(firsts == np.arange(len(table)))
    maps, remarks = np.zeros((len(showings), 4)), dict[str, None]()
    for number, row in enumerate(table.select("image", *stated)[showings].iter_rows(named=True)):
        size = sizes.get(row["image"]) or _pair(row, "media_width", "media_height")
        sizes |= {row["image"]: size} if size else {}
        maps[number], remark = _mapping(row, size, export, display, path)
        remarks[remark] = None
    if traits.bottom_up or (maps != (0, 0, 1, 1)).any():
        showing = showings.searchsorted(firsts)
        x, y = table["x"].to_numpy(), table["y"].to_numpy()
        is_placeholder = (x == 0) & (y == 0)
        for axis, values in enumerate([x, 1 - y if traits.bottom_up else y]):
            values = (maps[showing, axis] + maps[showing, axis + 2] * values).round(6)
            moved = pl.Series("xy"[axis], np.where(is_placeholder, 0, values), nan_to_null=True)
            table = table.with_columns(moved)
    unplaced = _ANY_SIZE if traits.frame == "media" and not traits.span else screen_px
    return table, dict.fromkeys(names, unplaced or _ANY_SIZE) | sizes, [*filter(None, remarks)]


def _sizes(names: list[str], display: Display) -> dict[str, Point]:
    sizes = display.sizes(names)
    unknown = [name for name in names if name not in sizes]
    if display.images and unknown and not isinstance(display, OnImages):
        if not sizes:
            raise InputError(
                f"{display.images} has no image like {unknown[0]!r}; "
                "say what names the images with `columns={'image': 'NAME'}` or `image`"
            )
        message = f"{len(unknown)} images, such as {unknown[0]!r}, are not in {display.images}"
        warnings.warn(
            f"{message}; their positions stay in screen pixels", InputWarning, stacklevel=4
        )
    return sizes


def _mapping(
    row: dict[str, Any], size: Point | None, export: Export, display: Display, path: Path
) -> tuple[Rect, str]:
    """The offsets and factors that take positions to one showing of an image, and a remark."""
    traits, screen_px = export.traits, display.screen_px or export.screen_px
    span, shown_px = traits.span, _pair(row, "width", "height")
    if traits.frame == "media" or (traits.frame == "surface" and not screen_px):
        remark = "Its positions refer to the media, so no placement is applied."
        extent = (span, span) if span else shown_px
        target = size or (screen_px if span else None)
        if span and not target and not (display.images or row["image"] == NO_IMAGE):
            raise _needs_a_size(path, span, "the images with `images` or `image_px`, or ")
        factors = np.divide(target, extent) if target and extent else (math.nan if span else 1,) * 2
        return (0, 0, factors[0], factors[1]), remark * display.maps_to_images

    if span and not screen_px:
        raise _needs_a_size(path, span, "")
    across, down = np.divide(screen_px, span) if span and screen_px else (1, 1)
    rect: Any = tuple(row.get(name) for name in _RECT)
    is_stated = row.get("left") is not None and not display.overrules_the_export
    if size is None:
        remark = "It says where the images were; give `images` for positions on them."
        return (0, 0, across, down), remark * (is_stated and not display.images)
    if is_stated and shown_px and None not in rect:
        remark = "The images are placed as the file says."
    elif isinstance(display, OnImages) and screen_px and tuple(size) != tuple(screen_px):
        raise InputError(
            f"{path} has positions on the screen, not on the images; "
            "make a table of it by `read_exports` with `images`"
        )
    elif display.maps_to_images and not isinstance(display, OnImages):
        rect, remark = display.rect(size, screen_px), ""
    else:
        return (0, 0, across, down), ""
    wider, taller = size[0] / rect[2], size[1] / rect[3]
    return (-rect[0] * wider, -rect[1] * taller, across * wider, down * taller), remark


def _pair(row: dict[str, Any], width: str, height: str) -> Point | None:
    is_size = (row.get(width) or 0) > 0 and (row.get(height) or 0) > 0
    return (row[width], row[height]) if is_size else None


def _needs_a_size(path: Path, span: float, other_way: str) -> InputError:
    return InputError(
        f"{path} holds positions as {'fractions' if span == 1 else 'percentages'}; "
        f"give `read_exports` {other_way}the size of the screen or surface in pixels, "
        "like `screen_px=(1920, 1080)`"
    )
