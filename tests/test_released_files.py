"""Filters, a table and a report's regions, as commit 4312e3f wrote them, open whole."""

from pathlib import Path

import numpy as np

import saccadia as sc
from saccadia.vision.sparse_filters import load_filters

RELEASED = Path(__file__).parent / "released"


def test_filters():
    filters, values = load_filters(RELEASED / "filters.safetensors"), np.arange(24)
    assert np.array_equal(filters.unmixing, values.reshape(2, 2, 2, 3) / 8)
    assert np.array_equal(filters.bases, -values.reshape(2, 2, 2, 3))


def test_a_table_which_also_survives_being_written_again(tmp_path):
    written = {
        "café, 1.png": {
            "007": sc.Scanpath([320, 410.25, 12.5], [213, 180, 90], [240, np.nan, 180.5]),
            "007#2": sc.Scanpath([30, 40], [50, 60], [200, 300]),
            "=Ann": sc.Scanpath([100, 200], [150, 250]),
        },
        "b.png": {"007": sc.Scanpath([5], [6], [700])},
    }
    table = sc.read_fixations(RELEASED / "fixations.csv")
    sc.write_fixations(table, tmp_path / "again.csv")
    for same in table, sc.read_fixations(tmp_path / "again.csv"):
        assert sc.data.to_scanpaths(same) == written


def test_regions():
    hero = sc.Region("Héro", ((0, 120), (700, 120), (560.5, 520)))
    assert sc.read_regions(RELEASED / "regions.json", ["a.png", "b.png"]) == {
        "a.png": [sc.Region.box("Logo", 40, 20, 180, 60), hero],
        "b.png": [sc.Region.box("Logo", 50, 30, 180, 60)],
    }
