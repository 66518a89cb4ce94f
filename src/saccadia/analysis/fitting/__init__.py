"""Fitting `lite` and `deep` to recordings, by maximum likelihood. Needs PyTorch."""
