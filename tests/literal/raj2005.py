"""Raj et al. 2005 in plain NumPy, equation by equation."""

import numpy as np


def site_distances(viewing):
    """(sites, sites) float32 degrees."""
    x, y = (
        (grid.ravel() / viewing.ppd).astype(np.float32)
        for grid in np.meshgrid(viewing.lattice.x, viewing.lattice.y)
    )
    return np.hypot(x[:, None] - x, y[:, None] - y)


def predicted_totals(eccentricity, contrast, distances, k=0.105, sigma_0=0.001):
    """A8 for every candidate, in bits above the entropy of the fovea."""
    true_contrast = (k * contrast * eccentricity + contrast).ravel()  # A10
    after = np.minimum(distances, eccentricity.ravel())  # A4
    predicted = true_contrast / (k * after + 1)  # A12
    return 0.5 * np.log2(1 + (k / sigma_0 * after * predicted) ** 2).sum(axis=1)  # A9, A8


def patch_contrast(light, x, y, radius_px, dark_light=1.0):
    """Eq. 5 to 7 for the patch around (x, y), which must lie wholly on the image."""
    rows, columns = np.indices(light.shape) + 0.5
    distance = np.hypot(columns - x, rows - y)
    weights = np.where(distance < radius_px, 0.5 * (np.cos(np.pi * distance / radius_px) + 1), 0)
    mean = np.average(light, weights=weights)
    return np.sqrt(np.average((light - mean) ** 2, weights=weights)) / (mean + dark_light)


def blur(light, ppd, eccentricity):
    """Eq. 8 by the Fourier transform of the image beside its mirror images."""
    height, width = light.shape
    mirrored = np.pad(light.astype(np.float64), [(0, height), (0, width)], "symmetric")
    f = np.hypot(np.fft.fftfreq(2 * height, 1 / ppd)[:, None], np.fft.fftfreq(2 * width, 1 / ppd))
    transfer = np.exp(-0.1 * f * (2.3 + eccentricity) / 2.3)
    return np.fft.ifft2(np.fft.fft2(mirrored) * transfer).real[:height, :width]


def reconstruct(light, ppd, points, count=8):
    """§2.B.2: each pixel, interpolated between the levels around its smallest eccentricity."""
    rows, columns = np.indices(light.shape) + 0.5
    eccentricity = np.min([np.hypot(columns - x, rows - y) for x, y in points], axis=0) / ppd
    resolutions = np.linspace(2.3 / (2.3 + np.hypot(*light.shape) / ppd), 1, count)
    return sum(
        np.interp(2.3 / (2.3 + eccentricity), resolutions, share) * blur(light, ppd, 2.3 / r - 2.3)
        for r, share in zip(resolutions, np.eye(count), strict=True)
    )
