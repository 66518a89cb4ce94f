"""The ways in which a training image is varied: its scale, place, handedness and colours."""

import math
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageEnhance

from saccadia.arrays import Array, Rng
from saccadia.models.fitted.layers import Shape
from saccadia.models.fitted.scene import CELL_PX

ZOOMS = 0.65, 1.25


@dataclass(frozen=True)
class Pose:
    """The defaults leave an image as inference sees it on a lattice of `shape`."""

    shape: Shape
    shift: tuple[float, float] = (0.0, 0.0)  # in cells, rightward and downward
    mirrored: bool = False
    upside_down: bool = False
    tells_mirroring: bool = True  # if not, the network learns to treat left and right alike
    gammas: tuple[float, ...] = (1.0, 1.0, 1.0)
    saturation: float = 1.0
    coarseness: float = 1.0  # how many times too small a picture it is enlarged from

    @classmethod
    def drawn(cls, shape: Shape, rng: Rng, *, zoomed: bool) -> "Pose":
        """A random pose. Sides are even, as PyTorch spends time on each new size that it meets."""
        zoom = math.exp(rng.uniform(*np.log(ZOOMS))) if zoomed else 1.0
        step = 4 if zoomed and min(shape) > 12 else 2
        rows, columns = (step * max(1, round(zoom * side / step)) for side in shape)
        tone, *tints = rng.uniform(-1, 1, 4).tolist()
        return cls(
            (rows, columns),
            mirrored=rng.random() < 0.5,
            gammas=tuple(1.3**tone * 1.08**tint for tint in tints),
            saturation=rng.uniform(0.6, 1.3),
            coarseness=rng.uniform(1, 3) if zoomed and rng.random() < 0.3 else 1.0,
        ).nudged(rng, CELL_PX // 2)

    @property
    def handedness(self) -> float:
        return -1.0 if self.mirrored and self.tells_mirroring else 1.0

    def nudged(self, rng: Rng, most_px: int) -> "Pose":
        """This pose, moved by a few whole pixels of the network's picture."""
        x, y = (self.shift + rng.integers(-most_px, most_px + 1, 2) / CELL_PX).tolist()
        return replace(self, shift=(x, y))

    def picture(self, source: Image.Image, cell_px: int = CELL_PX) -> Image.Image:
        size = cell_px * self.shape[1], cell_px * self.shape[0]
        if self.coarseness > 1:
            source = source.resize([math.ceil(side / self.coarseness) for side in size])
        picture = source.resize(size)
        if self.saturation != 1:
            picture = ImageEnhance.Color(picture).enhance(self.saturation)
        curves = np.rint(255 * np.linspace(0, 1, 256) ** np.array(self.gammas)[:, None])
        picture = picture.point(curves.astype(int).ravel().tolist())
        pixels = np.asarray(picture.convert("RGBX")).view(np.uint32)[..., 0]  # moves faster
        for axis, flipped in (1, self.mirrored), (0, self.upside_down):
            places = np.arange(size[1 - axis]) - round(self.shift[1 - axis] * cell_px)
            pixels = pixels.take(
                size[1 - axis] - 1 - places if flipped else places, axis, mode="clip"
            )
        return Image.frombytes("RGB", size, pixels.tobytes(), "raw", "RGBX")

    def posed(self, fractions: Array) -> Array:
        """Where (..., 2) points of the image lie in the picture, both as fractions of the sides."""
        flipped = np.where((self.mirrored, self.upside_down), 1 - fractions, fractions)
        posed: Array = flipped + np.divide(self.shift, self.shape[::-1])
        return posed

    def unposed(self, fractions: Array) -> Array:
        """The inverse of `posed`."""
        moved = fractions - np.divide(self.shift, self.shape[::-1])
        return np.where((self.mirrored, self.upside_down), 1 - moved, moved)
