"""Fixation tables, data sets and tracker exports."""

from saccadia.data.dataset import Dataset
from saccadia.data.download import fetch
from saccadia.data.faults import describe_exclusions
from saccadia.data.loading import load_dataset
from saccadia.data.table import to_table
from saccadia.data.table_like import as_table, clean, to_scanpaths, write_fixations
from saccadia.data.trackers import Display, read_exports, read_fixations
from saccadia.data.writing import csv_text, write_csv
from saccadia.lazy import offer_submodules

__all__ = [
    "Dataset",
    "Display",
    "as_table",
    "clean",
    "csv_text",
    "describe_exclusions",
    "fetch",
    "load_dataset",
    "read_exports",
    "read_fixations",
    "to_scanpaths",
    "to_table",
    "write_csv",
    "write_fixations",
]

offer_submodules(__name__)
