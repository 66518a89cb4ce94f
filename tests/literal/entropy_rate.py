"""Wang et al. 2011, Eq. 2, over every pair of sites."""

import numpy as np


def distance_term(shape, decay=5.0, dtype=np.float32):
    """Ψ between all sites of a map."""
    y, x = np.indices(shape).reshape(2, -1).astype(dtype)
    return np.exp(dtype(-decay / max(shape)) * np.hypot(y[:, None] - y, x[:, None] - x))


def site_entropy_rate(maps, decay=5.0, *, psi=None):
    """One band at a time, in the precision of `maps`. The graph is symmetric, so π_i ∝ Σ_j w_ij."""
    psi = distance_term(maps.shape[1:], decay, maps.dtype.type) if psi is None else psi
    tiny = np.finfo(maps.dtype).tiny  # stands in for 0 under a logarithm, so that 0·ln 0 = 0
    rates = np.zeros(len(psi))
    for band in maps.reshape(len(maps), -1):
        weights = np.abs(band[:, None] - band) * psi
        strength = weights.sum(axis=1)
        if strength.any():
            w_log_w = (weights * np.log(np.maximum(weights, tiny))).sum(axis=1)
            rates += (strength * np.log(np.maximum(strength, tiny)) - w_log_w) / strength.sum()
    return rates.reshape(maps.shape[1:])
