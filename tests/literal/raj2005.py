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
