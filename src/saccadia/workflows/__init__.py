"""Whole jobs that end in files: batches, evaluations and the papers' experiments."""
