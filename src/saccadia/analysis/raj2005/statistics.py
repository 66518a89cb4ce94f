"""What contrast seen in the periphery says about true contrast (Raj et al. 2005, §2.A)."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from saccadia.arrays import Array
from saccadia.errors import InputError, check_number
from saccadia.geometry import check_field
from saccadia.images import ImageLike, Pixels, as_pixels, ppd_of, size_of
from saccadia.lattice import Lattice
from saccadia.limits import MAX_SIDE_DEG
from saccadia.progress import track
from saccadia.vision.contrast import PATCH_DEG, check_patch, local_contrast, working_luminance
from saccadia.vision.sensitivity import blurred

ECCENTRICITIES_DEG = (1, 2, 4, 8, 16)
CONTRAST_BIN = 0.01  # bins are centred on its multiples, so contrasts under 0.005 are left out

_PATCHES_PER_IMAGE = 2**14
_PATCHES_IN_ALL = 2**22
# A bin of seen contrast is fitted if it holds this many patches, and this share of them all.
_LEAST_PATCHES = 50
_LEAST_SHARE = 0.005
_HISTOGRAM_BINS = 40


def skewed_gaussian(x: Array, mode: float, sigma_low: float, sigma_high: float) -> Array:
    """A1: a Gaussian density with one standard deviation below its mode and another above."""
    sigma = np.where(x <= mode, sigma_low, sigma_high)
    height = 1 / (math.sqrt(2 * math.pi) * (sigma_low + sigma_high) / 2)
    density: Array = height * np.exp(-0.5 * ((x - mode) / sigma) ** 2)
    return density


@dataclass(frozen=True, eq=False)
class Conditional:
    """Fig. 2: the histogram of true contrast given one seen contrast, and its skewed Gaussian."""

    eccentricity_deg: float
    seen_contrast: float
    patches: int
    true_contrast: Array
    density: Array
    mode: float
    sigma_low: float
    sigma_high: float
    r_squared: float

    @property
    def spread(self) -> float:
        """The mean of the two standard deviations."""
        return (self.sigma_low + self.sigma_high) / 2


@dataclass(frozen=True)
class Line:
    """A least-squares slope, and the share of the variance that its line explains."""

    slope: float
    r_squared: float

    @classmethod
    def fit(cls, x: Array, y: Array, intercept: float = 0) -> "Line":
        slope = float(x @ (y - intercept) / (x @ x))
        return cls(slope, _r_squared(y, intercept + slope * x))


@dataclass(frozen=True, eq=False)
class ContrastStatistics:
    """`contrasts` has a row for the fovea and for each of `ECCENTRICITIES_DEG` (Fig. 1)."""

    patch_deg: float
    contrasts: Array
    conditionals: dict[float, list[Conditional]]  # by eccentricity

    def lines(self, measure: str) -> list[Line]:
        """Fig. 3: for each eccentricity, the "mode" or the "spread" against seen contrast."""
        points = (
            np.array([(fit.seen_contrast, getattr(fit, measure)) for fit in fits])
            for fits in self.conditionals.values()
        )
        return [Line.fit(*pairs.T) for pairs in points]

    @property
    def from_modes(self) -> Line:
        """Fig. 4A: k by Eq. 1."""
        return self._over_eccentricity("mode", intercept=1)

    @property
    def from_spreads(self) -> Line:
        """Fig. 4B: k by Eq. 2."""
        return self._over_eccentricity("spread", intercept=0)

    @property
    def k(self) -> float:
        """The one k that fits both equations best, which is what `raj2005` takes."""
        return (self.from_modes.slope + self.from_spreads.slope) / 2

    def _over_eccentricity(self, measure: str, intercept: float) -> Line:
        slopes = np.array([line.slope for line in self.lines(measure)])
        return Line.fit(np.array(ECCENTRICITIES_DEG), slopes, intercept)


def measure_contrast(
    images: Collection[ImageLike],
    ppd: float | None = None,
    *,
    patch_deg: float = PATCH_DEG,
    crop_deg: float = MAX_SIDE_DEG,
) -> ContrastStatistics:
    """Measure how blur hides local contrast in images, which gives the `k` of `raj2005`.

    Args:
        images: Files, Pillow images, arrays or `LinearImage`s.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        patch_deg: The diameter of a patch, in degrees.
        crop_deg: The side, in degrees, of the central part of each image that is used.
    """
    check_patch(patch_deg)
    if len(images) == 0:
        raise InputError("give at least one image")
    patches = min(_PATCHES_PER_IMAGE, math.ceil(_PATCHES_IN_ALL / len(images)))
    steps = track(images, f"Measuring {patch_deg:.2g}° patches")
    crops = (central_crop(image, ppd, crop_deg) for image in steps)
    contrasts = np.hstack([_sample(*crop, patch_deg, patches) for crop in crops])
    conditionals = {
        float(eccentricity): _conditionals(eccentricity, seen, contrasts[0])
        for eccentricity, seen in zip(ECCENTRICITIES_DEG, contrasts[1:], strict=True)
    }
    return ContrastStatistics(patch_deg, contrasts, conditionals)


def central_crop(image: ImageLike, ppd: float | None, side_deg: float) -> tuple[Pixels, float]:
    """The middle of an image, at most `side_deg` square, and its pixels per degree."""
    pixels = as_pixels(image)
    ppd = ppd_of(pixels, ppd)
    check_field(size_of(pixels), ppd)
    side = max(1, round(check_number("crop_deg", side_deg, 0, above=True) * ppd))
    left, top = (max(0, (length - side) // 2) for length in size_of(pixels))
    return pixels[top : top + side, left : left + side], ppd


def _sample(pixels: Pixels, ppd: float, patch_deg: float, patches: int) -> Array:
    """The contrast of up to `patches` evenly spread patches, in the fovea and further out."""
    light, ppd = working_luminance(pixels, ppd, patch_deg)
    radius_px = ppd * patch_deg / 2
    lattice = Lattice.spaced(size_of(light), max(radius_px / 2, math.sqrt(light.size / patches)))
    views = blurred(light, ppd, (0, *ECCENTRICITIES_DEG))
    return np.stack([local_contrast(v, lattice.shape, radius_px=radius_px).ravel() for v in views])


def fit_conditional(eccentricity_deg: float, seen_contrast: float, true: Array) -> Conditional:
    """The skewed Gaussian that fits the histogram of `true` contrasts best, by least squares."""
    low, high = np.quantile(true, [0.001, 0.97])
    width = max(high - low, 1e-3 * seen_contrast)
    bins = min(_HISTOGRAM_BINS, len(true) // 5)
    counts, edges = np.histogram((true - low) / width, bins, (-0.05, 1))
    x, density = (edges[:-1] + edges[1:]) / 2, counts / (len(true) * np.diff(edges))
    fit = least_squares(
        lambda shape: skewed_gaussian(x, *shape) - density,
        [x[counts.argmax()], 0.1, 0.25],
        bounds=([-0.05, 1e-3, 1e-3], [1, 2, 2]),
    )
    mode, sigma_low, sigma_high = (width * fit.x + [low, 0, 0]).tolist()
    histogram = low + width * x, density / width
    quality = _r_squared(density, density + fit.fun)
    return Conditional(
        eccentricity_deg, seen_contrast, len(true), *histogram, mode, sigma_low, sigma_high, quality
    )


def _conditionals(eccentricity_deg: float, seen: Array, true: Array) -> list[Conditional]:
    bins = np.rint(seen / CONTRAST_BIN).astype(np.intp)
    enough = np.bincount(bins)[1:] >= max(_LEAST_PATCHES, _LEAST_SHARE * len(seen))
    fits = []
    for index in np.flatnonzero(enough) + 1:
        inside, centre = bins == index, round(float(index * CONTRAST_BIN), 6)
        # Scaled to the bin's centre, or the bin's own width would count as spread.
        scaled = true[inside].astype(np.float64) * centre / seen[inside]
        fits.append(fit_conditional(float(eccentricity_deg), centre, scaled))
    if len(fits) < 2:
        raise InputError(
            f"too few of the {len(seen):,} patches keep visible contrast at {eccentricity_deg}°; "
            "give more images of natural scenes, or a smaller patch_deg"
        )
    return fits


def _r_squared(values: Array, fitted: Array) -> float:
    return float(1 - np.mean((values - fitted) ** 2) / values.var())
