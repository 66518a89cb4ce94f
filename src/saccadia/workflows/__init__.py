"""Whole jobs that end in files: batches, evaluations and the papers' experiments."""

from saccadia.lazy import offer_submodules

offer_submodules(__name__)
