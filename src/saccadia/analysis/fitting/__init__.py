"""Fitting models to recordings, by maximum likelihood. All but calibration needs PyTorch."""

from saccadia.lazy import offer_submodules

offer_submodules(__name__)
