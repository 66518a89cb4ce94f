"""Measures of agreement between scanpaths, and between maps and fixations."""
