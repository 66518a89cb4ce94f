"""Fixation tables, data sets and tracker exports."""

from saccadia.data.dataset import Dataset, load_dataset
from saccadia.data.download import fetch
from saccadia.data.faults import clean, describe_exclusions
from saccadia.data.table import read_fixations, to_scanpaths, to_table, write_fixations
from saccadia.data.trackers import Display, read_exports
from saccadia.data.writing import csv_text, write_csv

__all__ = [
    "Dataset",
    "Display",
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
