"""A recording set-up: what a tracker, a room and a task add to where people look in an image."""

import math
from dataclasses import dataclass, fields

import numpy as np
from PIL import Image

from saccadia.arrays import Array, Point
from saccadia.errors import InputError, check_number

# What the two tilts weigh. Names from the third and the second on are `history_features.SITE`'s.
BETWEEN_CELLS = (
    *("certainty", "heatmap"),
    *("touching", "adjacent", "near", "within_reach", "level", "forward", "revisit"),
)
WITHIN_CELLS = "certainty", "touching", "adjacent"


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The defaults are the neutral set-up. Pairs are for x and y."""

    # Where the tracker puts a fixation
    offset_deg: Point = (0.0, 0.0)  # recorded less true position, at the image's centre
    stretch: Point = (0.0, 0.0)  # by what share recorded distances from the centre are too long
    # The heatmap
    sharpness: float = 1.0  # the power that it is raised to
    spread_deg: float = 0.0  # a Gaussian blur's σ
    centre_bias: Point = (0.0, 0.0)  # the natural log of how much more the middle gets than an edge
    side_bias: Point = (0.0, 0.0)  # the same for the right or bottom edge over the middle
    stray_share: float = 0.0  # of fixations, which follow only the centre and side bias
    # How fixations are cut, and how far the eye moves
    duration_scale: float = 1.0
    between_cells: tuple[float, ...] = (0.0,) * len(BETWEEN_CELLS)  # tilts of the next fixation
    within_cells: tuple[float, ...] = (0.0,) * len(WITHIN_CELLS)

    def __post_init__(self) -> None:
        for field in fields(self):
            value, neutral = getattr(self, field.name), getattr(Setup, field.name)
            if np.shape(value) != np.shape(neutral):
                raise InputError(f"a set-up's {field.name} takes {np.size(neutral)} numbers")
            numbers = [check_number(field.name, x, -1e3, 1e3) for x in np.ravel(value).tolist()]
            object.__setattr__(self, field.name, tuple(numbers) if np.ndim(value) else numbers[0])

    def describe(self) -> str:
        """Each parameter on a line."""
        values = ((f.name, np.ravel(getattr(self, f.name))) for f in fields(self))
        return "\n".join(f"{name}: {', '.join(f'{x:.2f}' for x in xs)}" for name, xs in values)

    def unit_ms(self, has_durations: bool) -> float:
        """What durations are divided by on their way in; NaN, which hides them, without any."""
        return self.duration_scale if has_durations else math.nan

    def true_positions(self, recorded_deg: Array, field_deg: Point) -> Array:
        """Where the eye was at (n, 2) recorded positions, on an image that spans `field_deg`."""
        centre = np.divide(field_deg, 2)
        true: Array = centre + (recorded_deg - centre - self.offset_deg) / np.add(1, self.stretch)
        return true

    def displaced(self, grid: Array, field_deg: Point) -> Array:
        """A grid over the image, moved to where the tracker would put its contents."""
        values = grid.astype(np.float32)
        for axis, count in zip((1, 0), grid.shape[1::-1], strict=True):
            centres = (np.arange(count)[:, None] + 0.5) / count * np.array(field_deg)
            true = (self.true_positions(centres, field_deg) / field_deg)[:, 1 - axis]
            at = np.clip(true * count - 0.5, 0, count - 1)
            before, after = (values.take(end(at).astype(int), axis) for end in (np.floor, np.ceil))
            share = (at % 1).astype(np.float32).reshape(-1, *[1] * (grid.ndim - axis - 1))
            values = before + share * (after - before)
        return values

    def displaced_picture(self, picture: Image.Image, field_deg: Point) -> Image.Image:
        if not any(self.offset_deg + self.stretch):
            return picture
        return Image.fromarray(self.displaced(np.asarray(picture), field_deg).round().astype("u1"))

    @property
    def reshapes(self) -> bool:
        """Whether `reshaped` changes anything."""
        parts = self.spread_deg, self.stray_share, *self.centre_bias, *self.side_bias
        return self.sharpness != 1 or any(parts)

    def reshaped(self, logs: Array, field_deg: Point) -> Array:
        """The natural log of a heatmap's grid, as this set-up would record it."""
        from scipy.ndimage import gaussian_filter

        heat = np.exp(self.sharpness * (logs - logs.max()))
        heat = gaussian_filter(heat, self.spread_deg * np.divide(logs.shape, field_deg[::-1]))
        heat = (1 - self.stray_share) * heat / heat.mean() + self.stray_share + 1e-9
        sides = ((2 * np.arange(count) + 1) / count - 1 for count in logs.shape[::-1])
        across, down = (
            np.exp(side * at - centre * at**2, dtype=np.float32)
            for at, centre, side in zip(sides, self.centre_bias, self.side_bias, strict=True)
        )
        heat *= across * down[:, None]
        reshaped: Array = np.log(heat / heat.sum())
        return reshaped
