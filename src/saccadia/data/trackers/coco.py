"""The JSON files of COCO-Search18 and COCO-FreeView."""

import json
import re
import warnings
from collections.abc import Mapping

import polars as pl

from saccadia.data.document import Document
from saccadia.data.trackers.export import ROLES, Export
from saccadia.errors import InputError, InputWarning, check_choice

SCREEN_PX = (1680, 1050)


def read_coco(document: Document, columns: Mapping[str, str]) -> Export | None:
    """A list of trials, each with lists X, Y and T. `columns` may name other keys."""
    if not re.match(r"\s*\[\s*[{\]]", document.pages[0]):
        return None
    keys = {"image": "name", "subject": "subject", "x": "X", "y": "Y", "duration_ms": "T"}
    keys |= {check_choice("column for JSON", role, keys): key for role, key in columns.items()}
    rows: list[tuple[object, ...]] = []
    uneven = 0
    try:
        for number, trial in enumerate(
            json.loads(document.pages[0], parse_constant=lambda _: None)
        ):
            names = str(trial[keys["image"]]), str(trial[keys["subject"]]), str(number), None, None
            points = list(zip(trial[keys["x"]], trial[keys["y"]], strict=True))
            durations = trial.get(keys["duration_ms"]) or [None] * len(points)
            uneven += len(durations) != len(points)
            durations = [*durations, *[None] * len(points)]
            rows += [(*names, n, *point, durations[n]) for n, point in enumerate(points)]
            rows.append((*names, None, None, None, None))  # so that an empty trial is counted
        table = pl.DataFrame(rows, ROLES, orient="row").fill_nan(None)
    except KeyError as error:
        raise InputError(
            f"a trial in {document.path} has no {error}; name its keys with --column"
        ) from error
    except (ValueError, TypeError, RecursionError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{document.path} is not a complete JSON list of trials with equal lists of numbers "
            f"{keys['x']} and {keys['y']}"
        ) from error
    if uneven:
        message = f"{uneven} trials have more or fewer durations than positions; paired in order"
        warnings.warn(f"{document.path}: {message}", InputWarning, stacklevel=2)
    return Export("COCO-Search18", table, SCREEN_PX)
