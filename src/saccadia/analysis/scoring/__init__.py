"""Scoring predictions against people, one image at a time."""
