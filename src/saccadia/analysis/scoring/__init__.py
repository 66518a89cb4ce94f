"""Scoring predictions against people, one image at a time."""

from saccadia.lazy import offer_submodules

offer_submodules(__name__)
