"""Fitting models to recordings, by maximum likelihood. All but calibration needs PyTorch."""
