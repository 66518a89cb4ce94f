"""The ways in which data sets are laid out on disk."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from saccadia.arrays import Array
from saccadia.data.document import Document
from saccadia.data.stimuli import match_images
from saccadia.data.table import SCHEMA, read_fixations, warn_of_units
from saccadia.errors import InputError, check_number

OSIE_INFO = {"ppd": 24.0, "includes_start": False}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Layout:
    """What a data set's files say. The table names images as its source does."""

    root: Path
    stimuli: Path
    table: pl.DataFrame
    info: dict[str, Any]


def read_layout(path: Path) -> Layout:
    """Read the data set in a folder, or the one that a table or `fixations.mat` belongs to."""
    if not path.exists():
        raise InputError(f"{path} does not exist; give the folder of a data set")
    source = path if path.is_file() else _find_fixations(path)
    root = source.parent.parent if source.parent.name == "eye" else source.parent
    stimuli = _child(root, "stimuli", "images") or root
    if source.is_dir():
        table, known = _read_fixatons(source), {}
    elif source.suffix.lower() == ".mat":
        table, known = _read_osie(source), OSIE_INFO
    else:
        table, known = read_fixations(source), {}
    return Layout(root, stimuli, table, known | _read_info(root))


def read_splits(root: Path, images: Collection[str]) -> dict[str, str]:
    """The split of each of `images` that the set's split table lists."""
    if (path := _child(root, *(f"split{suffix}" for suffix in TABLE_SUFFIXES))) is None:
        return {}
    columns = {"image": ("image",), "split": ("split",)}
    cells = Document(path).cells(columns, columns, "a split table has image and split")
    listed = cells.names("image")
    names = listed.replace(match_images(listed.unique().to_list(), images))
    rows = pl.DataFrame([names, cells.names("split").str.to_lowercase()])
    conflicts = rows.select(pl.col("split") != pl.col("split").first().over("image")).to_series()
    cells.refuse(conflicts, "it is in two splits; keep one", "image")
    return {image: split for image, split in rows.rows() if image in images}


def _child(folder: Path, *names: str) -> Path | None:
    """The first of `names` that is in `folder`, in any letter case."""
    children = {child.name.lower(): child for child in folder.iterdir()}
    return next((children[name] for name in names if name in children), None)


def _find_fixations(folder: Path) -> Path:
    tables = [f"fixations{suffix}" for suffix in (*TABLE_SUFFIXES, ".mat")]
    for place in folder, folder / "eye", folder / "data" / "eye":
        if place.is_dir() and (found := _child(place, *tables, "scanpaths")):
            return found
    raise InputError(
        f"{folder} is not a data set; it needs stimuli/ and one of fixations.csv, "
        "eye/fixations.mat (OSIE) and SCANPATHS/ (FixaTons)"
    )


def _read_info(root: Path) -> dict[str, Any]:
    if (path := _child(root, "info.json")) is None:
        return {}
    try:
        stored = json.loads(path.read_bytes())
        info = {key: stored[key] for key in OSIE_INFO if stored.get(key) is not None}
    except (ValueError, AttributeError) as error:
        example = json.dumps(OSIE_INFO)
        raise InputError(f"{path} is not a JSON object like {example}") from error
    if "ppd" in info:
        info["ppd"] = check_number(f"ppd in {path}", info["ppd"], 0, above=True)
    if not isinstance(info.get("includes_start", False), bool):
        raise InputError(f"includes_start in {path} must be true or false, without quotes")
    return info


def _read_osie(path: Path) -> pl.DataFrame:
    """OSIE's cell array of images, each with a cell array of viewers, in 1-based pixels."""
    from scipy.io import loadmat

    recorded = []
    with path.open("rb") as file:
        try:
            for image in np.atleast_1d(loadmat(file, simplify_cells=True)["fixations"]):
                for number, trial in enumerate(np.atleast_1d(image["subjects"]), 1):
                    fields = [trial[name] for name in ("fix_x", "fix_y", "fix_duration")]
                    values = np.column_stack(fields).astype(float) - (1, 1, 0)
                    recorded.append((str(image["img"]), f"s{number:02}", values))
        except MemoryError:
            raise
        except Exception as error:  # SciPy raises half a dozen kinds for a damaged file
            raise InputError(
                f"{path} is not OSIE's fixations.mat, or is damaged; `saccadia fetch osie` gets it"
            ) from error
    return _table_of(recorded)


def _read_fixatons(folder: Path) -> pl.DataFrame:
    """A folder per image and a file per viewer, with rows of x, y, start and end in seconds."""
    recorded = []
    for path in sorted(folder.glob("*/[!.]*")):
        try:
            rows = [line.split() for line in path.read_text("utf-8-sig").splitlines()]
            rows = [row for row in rows if row]
            x, y, start_s, end_s = np.array(rows, float).reshape(len(rows), 4).T
        except ValueError as error:
            raise InputError(
                f"{path} must have rows of four numbers: x, y, start and end in seconds"
            ) from error
        recorded.append((path.parent.name, path.name, np.array([x, y, 1e3 * (end_s - start_s)]).T))
    table = _table_of(recorded)
    warn_of_units(table, folder)
    return table


def _table_of(recorded: list[tuple[str, str, Array]]) -> pl.DataFrame:
    """The table of trials with (n, 3) values. An empty trial gets one row with no index."""
    rows = [
        (image, subject, index if len(values) else None, *fixation)
        for image, subject, values in recorded
        for index, fixation in enumerate(values.round(9).tolist() or [[None] * 3])
    ]
    return pl.DataFrame(rows, SCHEMA, orient="row").fill_nan(None)
