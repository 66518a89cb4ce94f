"""Scores, regions and fitting: numbers out, no files."""
