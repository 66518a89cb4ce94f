"""Raj, Geisler, Frazor and Bovik 2005: fixate where most contrast entropy would be removed."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import NoReturn, cast

import numpy as np

from saccadia.arrays import Array, Point, Rng, Size
from saccadia.decoding import check_pixel_count
from saccadia.errors import InputError, check_choice, check_count, check_flag, check_number
from saccadia.geometry import check_field, resolve_ppd
from saccadia.images import ImageLike, LinearImage, Pixels, size_of
from saccadia.lattice import Lattice
from saccadia.limits import MAX_SITES
from saccadia.models.contract import Model, Viewing
from saccadia.scanpath import Scanpath
from saccadia.vision import contrast, sensitivity
from saccadia.vision.contrast_entropy import (
    GainSearch,
    likeliest_contrast,
    predicted_contrast,
    uncertainty,
)
from saccadia.vision.foveation import HALF_RESOLUTION_DEG
from saccadia.vision.mosaic import Mosaic

_NO_FIXATION = "a reconstruction needs at least one fixation"
_NO_VIEWERS = "a camera needs a frame at each fixation, so it simulates no viewers; use view(image)"


@dataclass(frozen=True, kw_only=True)
class Raj2005(Model):
    """The contrast entropy minimisation (CEM) observer. The defaults are the paper's.

    `k` belongs to patches of diameter `patch_deg`; `saccadia contrast-statistics` measures it.
    """

    name = "raj2005"
    k: float = 0.105
    sigma_0: float = 0.001
    patch_deg: float = contrast.PATCH_DEG
    overlap: bool = True
    search: str = "pruned"
    levels: int = 8
    alpha: float = sensitivity.ALPHA
    half_resolution_deg: float = HALF_RESOLUTION_DEG
    dark_light_cd_m2: float = contrast.DARK_LIGHT_CD_M2
    peak_cd_m2: float = contrast.DISPLAY_PEAK_CD_M2
    mean_cd_m2: float = contrast.SCENE_MEAN_CD_M2

    def __post_init__(self) -> None:
        check_number("k", self.k, 0.001, 10)
        check_number("sigma_0", self.sigma_0, 1e-6, 0.1)
        contrast.check_patch(self.patch_deg)
        check_flag("overlap", self.overlap)
        check_choice("search", self.search, ("pruned", "exhaustive"))
        check_count("levels", self.levels, 2, 32)
        check_number("alpha", self.alpha, 0.001, 10)
        check_number("half_resolution_deg", self.half_resolution_deg, 0.01, 1000)
        for name in "dark_light_cd_m2", "peak_cd_m2", "mean_cd_m2":
            check_number(name, getattr(self, name), 0.001, 1e6)

    def prepare(self, pixels: Pixels, ppd: float) -> "SceneViewing":
        return SceneViewing(self, pixels, ppd)

    def view(self, image: ImageLike, ppd: float | None = None) -> "SceneViewing":
        return cast(SceneViewing, super().view(image, ppd))

    def camera(self, size: Size, ppd: float | None = None) -> "CameraViewing":
        """A viewing of a scene of `size` that it knows only by the frames given to `fixate`."""
        size = check_count("width", size[0]), check_count("height", size[1])
        check_pixel_count(size)
        ppd = resolve_ppd(size, ppd)
        check_field(size, ppd)
        return CameraViewing(self, size, ppd)


class ContrastViewing(Viewing):
    """The observer of §2.B.1, wherever its contrasts come from.

    Its maps hold a value per site of `lattice`: `eccentricity_deg` (A4), `contrast` and
    `uncertainty_bits` (A5). The lists `predicted_bits` (A8) and `observed_bits` (A6) hold the total
    uncertainty at each fixation; nothing is predicted for the start.
    """

    is_deterministic = True

    def __init__(self, model: Raj2005, size: Size, ppd: float) -> None:
        super().__init__(size, ppd)
        self.model = model
        self.lattice = Lattice.spaced(size, ppd * model.patch_deg / (2 if model.overlap else 1))
        if (sites := math.prod(self.lattice.shape)) > MAX_SITES:
            raise InputError(
                f"{sites:,} lattice sites is past the limit of {MAX_SITES:,}; "
                "give a larger patch_deg or ppd"
            )
        self.cell_deg = self.lattice.cell_px[0] / ppd, self.lattice.cell_px[1] / ppd
        self._x_deg = (self.lattice.x / ppd).astype(np.float32)
        self._y_deg = (self.lattice.y / ppd).astype(np.float32)[:, None]
        self._search = GainSearch(self.lattice.shape, self.cell_deg, model.k, model.sigma_0)
        self.forget()

    @abstractmethod
    def see(self, sites: Array, eccentricity_deg: Array) -> Array:
        """The contrast at flat-indexed `sites`, which now lie at `eccentricity_deg`."""

    def distance_deg(self, x: float, y: float) -> Array:
        """A3: each site's eccentricity during a fixation at (x, y)."""
        across, down = self._x_deg - float(x / self.ppd), self._y_deg - float(y / self.ppd)
        distance: Array = np.sqrt(across * across + down * down)
        return distance

    def forget(self) -> None:
        self.eccentricity_deg = np.full(self.lattice.shape, np.inf, np.float32)
        self.contrast = np.full(self.lattice.shape, np.nan, np.float32)
        self.uncertainty_bits = np.full(self.lattice.shape, np.nan, np.float32)
        self.predicted_bits: list[float] = []
        self.observed_bits: list[float] = []

    def remember(self, x: float, y: float) -> None:
        k, sigma_0 = self.model.k, self.model.sigma_0
        eccentricities, contrasts = self.eccentricity_deg.ravel(), self.contrast.ravel()
        bits = self.uncertainty_bits.ravel()
        distances = self.distance_deg(x, y).ravel()
        (nearer,) = (distances < eccentricities).nonzero()
        distance = distances[nearer]

        likeliest = likeliest_contrast(contrasts[nearer], eccentricities[nearer], k)
        bits[nearer] = uncertainty(predicted_contrast(likeliest, distance, k), distance, k, sigma_0)
        self.predicted_bits.append(float(bits.sum()))

        contrasts[nearer] = seen = self.see(nearer, distance)
        eccentricities[nearer] = distance
        bits[nearer] = uncertainty(seen, distance, k, sigma_0)
        self.observed_bits.append(float(bits.sum()))

    def priority_grid(self) -> Array:
        """The bits that a fixation on each site is predicted to remove; zero before the start."""
        if not self.history:
            return np.zeros(self.lattice.shape, np.float32)
        return self._search.gains(self.eccentricity_deg, self.contrast)

    def choose(self, rng: Rng | int | None = None) -> Point:
        """A7. If nothing can be gained, as on a flat image, the site seen least well."""
        if not self.history:
            return self.centre
        if self.model.search == "exhaustive":
            gains = self.priority_grid()
        else:
            gains = self._search.likely_gains(self.eccentricity_deg, self.contrast)
        best = gains.argmax()
        return self.lattice.position(
            int(best if gains.flat[best] else self.eccentricity_deg.argmax())
        )

    def _working_luminance(self, pixels: Pixels) -> tuple[Array, float]:
        scale = {"peak_cd_m2": self.model.peak_cd_m2, "mean_cd_m2": self.model.mean_cd_m2}
        return contrast.working_luminance(pixels, self.ppd, self.model.patch_deg, **scale)


class SceneViewing(ContrastViewing):
    """The observer in front of a sharp image, which it sees through a simulated retina."""

    def __init__(self, model: Raj2005, pixels: Pixels, ppd: float) -> None:
        super().__init__(model, size_of(pixels), ppd)
        light, working_ppd = self._working_luminance(pixels)
        self.levels = sensitivity.BlurLevels(
            light, working_ppd, model.levels, model.alpha, model.half_resolution_deg
        )
        radius_px = working_ppd * model.patch_deg / 2
        self._mean, self._variance = self.levels.patch_table(self.lattice.shape, radius_px)

    def see(self, sites: Array, eccentricity_deg: Array) -> Array:
        blend = self.levels.bracket(eccentricity_deg)
        mean = sensitivity.evaluate(self._mean, *blend, sites)
        variance = sensitivity.evaluate(self._variance, *blend, sites)
        return contrast.rms_contrast(mean, variance, self.model.dark_light_cd_m2)

    def reconstruction(self, path: Scanpath | None = None) -> LinearImage:
        """Each pixel at its sharpest so far, or along any other `path`; in cd/m²."""
        return self._at_full_size(self.levels.reconstruct(self._working_points(path)))

    def unblurred(self) -> LinearImage:
        """The image as the fovea sees it, which `reconstruction` approaches; in cd/m²."""
        return self._at_full_size(self.levels.images[0])

    def mse(self, path: Scanpath | None = None) -> float:
        """The mean squared error of `reconstruction` against `unblurred`."""
        return self.levels.mse(self._working_points(path))

    def _working_points(self, path: Scanpath | None) -> Array:
        path = self.scanpath if path is None else path
        if len(path) == 0:
            raise InputError(_NO_FIXATION)
        points: Array = path.xy * np.divide(size_of(self.levels.light), self.size)
        return points

    def _at_full_size(self, light: Array) -> LinearImage:
        return LinearImage(contrast.resized(np.maximum(light, 0), self.size), self.ppd)


class CameraViewing(ContrastViewing):
    """The observer behind a foveated camera: `fixate` takes the frame seen from each point."""

    _form: tuple[type, tuple[int, ...], np.dtype]

    def fixate(
        self,
        x: float,
        y: float,
        duration_ms: float | None = None,
        *,
        frame: ImageLike | None = None,
    ) -> None:
        if frame is None:
            raise InputError("a camera needs a frame at each fixation: fixate(x, y, frame=...)")
        super().fixate(x, y, duration_ms, frame=frame)

    def simulate(self, **options: object) -> NoReturn:
        raise InputError(_NO_VIEWERS)

    def heatmap_grid(self) -> NoReturn:
        raise InputError(_NO_VIEWERS)

    def forget(self) -> None:
        super().forget()
        self._mosaic: Mosaic | None = None

    def receive(self, frame: Pixels) -> None:
        if size_of(frame) != self.size:
            sizes = (*size_of(frame), *self.size)
            raise InputError("the frame is {}×{}, but this camera's are {}×{}".format(*sizes))
        form = type(frame), frame.shape, np.asarray(frame).dtype
        if self.history and form != self._form:
            raise InputError("every frame must have the first one's type, dtype and channels")
        light, working_ppd = self._working_luminance(frame)
        self._frame, self._form = np.asarray(frame), form
        self._seen = contrast.local_contrast(
            light,
            self.lattice.shape,
            radius_px=working_ppd * self.model.patch_deg / 2,
            dark_light_cd_m2=self.model.dark_light_cd_m2,
        )

    def see(self, sites: Array, eccentricity_deg: Array) -> Array:
        return self._seen.take(sites)

    def remember(self, x: float, y: float) -> None:
        super().remember(x, y)
        self._mosaic = self._mosaic or Mosaic(self._frame)
        self._mosaic.add(self._frame, x, y)

    def reconstruction(self) -> Pixels:
        """Each pixel from the frame whose fixation lay nearest to it, in the frames' own form."""
        if self._mosaic is None:
            raise InputError(_NO_FIXATION)
        pixels = self._mosaic.pixels.copy()
        return LinearImage(pixels, self.ppd) if self._form[0] is LinearImage else pixels
