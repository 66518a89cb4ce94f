"""Frames whose content is known."""

import numpy as np
from scipy.ndimage import gaussian_filter


def texture(width, height, seed=0, low=170, high=255):
    """A mottled RGB picture."""
    noise = gaussian_filter(np.random.default_rng(seed).random((height, width)), 2)
    grey = low + (high - low) * (noise - noise.min()) / np.ptp(noise)
    return np.dstack([grey.astype(np.uint8)] * 3)


def with_spot(pixels, x, y, side=12, colour=0):
    """A copy with a square around (x, y)."""
    pixels, left, top = pixels.copy(), round(x - side / 2), round(y - side / 2)
    pixels[top : top + side, left : left + side] = colour
    return pixels


def spots(*places, size=(160, 90), seed=0):
    """A frame for each place of a dark spot on light ground."""
    ground = texture(*size, seed, low=235)
    return [with_spot(ground, *place) for place in places]
