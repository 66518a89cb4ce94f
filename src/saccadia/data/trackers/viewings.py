"""From an export's rows to one row per fixation, grouped into viewings."""

import polars as pl

from saccadia.data.table import VALUES
from saccadia.data.trackers.export import ROLES, Export

NO_IMAGE = "(no image)"
_TRIAL = ("subject", "recording", "trial")


def viewings(export: Export, eye: str) -> tuple[pl.DataFrame, list[str], int]:
    """The fixations of one eye, with a `viewing` number; remarks on them; and the empty trials."""
    absent = {role: None for role in ROLES if role not in export.rows.columns}
    rows = export.rows.with_columns(**absent).select(ROLES.names()).cast(ROLES)
    rows = rows.with_columns(pl.col("eye").str.head(1).str.to_uppercase())
    fixations = rows.filter(pl.col("order").is_not_null())
    empty_trials = _empty_trials(rows, fixations)
    if export.samples:
        fixations = _one_row_each(fixations)

    remarks = []
    repeats = fixations.select(*_TRIAL, "eye", "order").is_duplicated().any()
    if repeats or (export.restarts and "trial" in absent):
        step = pl.col("order").diff()
        same_eye = pl.col("eye").eq_missing(pl.col("eye").shift())
        steps_back = ((step < 0) | ((step == 0) & same_eye)).fill_null(False)
        fixations = fixations.with_columns(restart=steps_back.cum_sum().over(_TRIAL))
        remarks.append("A new trial is taken to begin wherever the time or numbering steps back.")
    else:
        fixations = fixations.with_columns(restart=0)
    trial = (*_TRIAL, "restart")
    fixations = fixations.with_row_index("row").sort(pl.col("row").min().over(trial), "order")

    eyes = fixations.select(pl.col("eye").eq_missing(eye[0].upper()).any().over(trial)).to_series()
    other = pl.col("eye").eq_missing("R" if eye == "left" else "L")
    kept = fixations.filter(~(other & eyes))
    remarks += _eye_remarks(fixations, kept, eye)
    viewing = pl.struct(*trial, "image").rle_id()
    return _named(kept.with_columns(viewing=viewing)), remarks, empty_trials


def _empty_trials(rows: pl.DataFrame, fixations: pl.DataFrame) -> int:
    if len(rows) == len(fixations):
        return 0
    keys = [*_TRIAL, "image"]
    named = pl.col("trial").is_not_null() | pl.col("image").is_not_null()
    return rows.filter(named).n_unique(keys) - fixations.filter(named).n_unique(keys)


def _one_row_each(samples: pl.DataFrame) -> pl.DataFrame:
    """Each fixation's last values, on the first image that was shown during it."""
    keys = (*_TRIAL, "eye", "order")
    return (
        samples.group_by(run=pl.struct(keys).rle_id(), maintain_order=True)
        .agg(
            pl.col(keys).first(),
            pl.col("image").drop_nulls().first(),
            pl.col(VALUES).drop_nulls().last(),
        )
        .unique([*keys, *VALUES], keep="first", maintain_order=True)
    )


def _eye_remarks(both: pl.DataFrame, kept: pl.DataFrame, eye: str) -> list[str]:
    other = "right" if eye == "left" else "left"
    remarks = []
    if len(kept) < len(both):
        remarks.append(
            f"Both eyes were recorded: took the {eye}, and not the {len(both) - len(kept):,} "
            f"fixations of the other; choose with --eye {other}."
        )
    elif (kept["eye"] == eye[0].upper()).any():
        remarks.append(f"Took the {eye} eye.")
    if alone := (kept["eye"] == other[0].upper()).sum():
        remarks.append(f"{alone:,} fixations are of the {other} eye, the only one in their trials.")
    return remarks


def _named(fixations: pl.DataFrame) -> pl.DataFrame:
    """Where a file names no image at all, each trial stands for one, by its number."""
    if fixations["image"].is_not_null().any():
        return fixations.with_columns(pl.col("image").fill_null(NO_IMAGE), unnamed=False)
    count = pl.col("viewing").rank("dense").over("subject").cast(pl.String)
    number = pl.col("trial").str.extract(r"(?i)^(?:trial\W*)?(\d+)$").fill_null(count)
    return fixations.with_columns(image="trial " + number, unnamed=True)
