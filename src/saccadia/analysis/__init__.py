"""Scores, regions and fitting: numbers out, no files."""

from saccadia.lazy import offer_submodules

offer_submodules(__name__)
