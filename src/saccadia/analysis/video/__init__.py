"""Attention over time: heatmaps for clips, and the offsets, crops and scores made from them."""
