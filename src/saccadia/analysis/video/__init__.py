"""Attention over time: heatmaps for clips, and the offsets, crops and scores made from them."""

from saccadia.lazy import offer_submodules

offer_submodules(__name__)
