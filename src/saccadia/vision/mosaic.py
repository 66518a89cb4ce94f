"""A picture put together from foveated frames."""

import numpy as np

from saccadia.arrays import Array


class Mosaic:
    """Keeps each pixel from the frame whose fixation lay nearest to it."""

    def __init__(self, like: Array) -> None:
        self.pixels = np.zeros(like.shape, like.dtype)
        self._nearest = np.full(like.shape[:2], np.inf, np.float32)  # squared distances

    def add(self, frame: Array, x: float, y: float) -> None:
        """Take in a frame that was fixated at (x, y)."""
        down, across = (np.arange(side, dtype=np.float32) + 0.5 for side in frame.shape[:2])
        squared = (down[:, None] - y) ** 2 + (across - x) ** 2
        np.copyto(_whole_pixels(self.pixels), _whole_pixels(frame), where=squared < self._nearest)
        np.minimum(self._nearest, squared, out=self._nearest)


def _whole_pixels(image: Array) -> Array:
    """(H, W) with each pixel's channels as one item, which NumPy copies far faster."""
    channels = np.atleast_3d(np.ascontiguousarray(image))
    return channels.reshape(len(image), -1).view(f"V{channels[0, 0].nbytes}")
