"""From an export's rows to one row per fixation, grouped into viewings."""

from pathlib import Path

import numpy as np
import polars as pl

from saccadia.arrays import Array
from saccadia.data.runs import first_rows, run_starts, sorting, spread
from saccadia.data.trackers.export import Export
from saccadia.errors import InputError

_SESSION = ("subject", "recording", "trial")
_EYES = {"left": r"^(l|os$|gauche|izq|sin)", "right": r"^(r|od$|droit|der|dex)"}


def viewings(export: Export, eye: str, path: Path) -> tuple[pl.DataFrame, list[str]]:
    """The fixations of one eye in order, each with the number of its `viewing`; and remarks."""
    rows = export.rows
    if rows["order"].has_nulls():
        rows = rows.filter(pl.col("order").is_not_null())
    if export.traits.samples:
        rows = _one_row_each(rows, export)
    session = _among(rows, *_SESSION)
    is_numbered = export.is_own and export.ordered_by == "number"
    without = [name for name in session if name != "recording"]
    if (
        is_numbered
        and "eye" not in rows.columns
        and (plain := _as_numbered(rows, without)) is not None
    ):
        return plain, []
    if is_numbered and "recording" in session:
        # Numbers that never repeat make one scanpath, whatever else changes along it.
        streams = first_rows(rows, _among(rows, *without, "image", "eye"))
        session = session if _clashes(rows, streams, export).any() else without
    rows, remarks = _cut_at_restarts(rows, session, export, path)
    session += _among(rows, "restart")
    if "eye" in rows.columns:
        rows, of_eyes = _one_eye(rows, session, eye)
        remarks += of_eyes
    viewing = first_rows(rows, _among(rows, *session, "image"))
    if "image" in rows.columns and (anew := _returns(rows, session, viewing, export)) is not None:
        viewing = anew
        remarks.append("An image that returns after another is taken to be seen anew.")
    rows = rows.with_columns(viewing=viewing)
    order = sorting(viewing, rows["order"].to_numpy())
    return rows if order is None else rows[order], remarks


def empty_trials(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each trial that an export names, but that has no fixation."""
    names, keys = _among(rows, "trial", "image"), _among(rows, *_SESSION, "image")
    if not names or not rows["order"].has_nulls():
        return rows.clear()
    is_named = pl.any_horizontal(pl.col(names).is_not_null())
    is_empty = pl.col("order").is_null().all().over(keys)
    return rows.filter(is_named & is_empty).unique(keys, keep="first", maintain_order=True)


def _as_numbered(rows: pl.DataFrame, session: list[str]) -> pl.DataFrame | None:
    """The quick way, for the usual table in which each viewing's numbers rise one by one."""
    viewing, order = first_rows(rows, _among(rows, *session, "image")), rows["order"].to_numpy()
    if (by := sorting(viewing, order)) is not None:
        rows, viewing, order = rows[by], viewing[by], order[by]
    is_plain = ((np.diff(order) == 1) | (np.diff(viewing) != 0)).all()
    return rows.with_columns(viewing=viewing) if is_plain else None


def _among(rows: pl.DataFrame, *names: str) -> list[str]:
    return [name for name in names if name in rows.columns]


def _one_row_each(samples: pl.DataFrame, export: Export) -> pl.DataFrame:
    """Each fixation's last values, on the first image that was shown during it."""
    keys, values = _among(samples, *_SESSION, "eye", "order"), _among(samples, "x", "y", "duration")
    last = {name: pl.col(name).drop_nulls().last() for name in values}
    if export.traits.clock == "recording" and {"onset", "duration"} <= set(samples.columns):
        # A fixation on a snapshot may span several of the scene camera's, which the durations time.
        onset, count = pl.col("onset"), pl.col("onset").n_unique()
        span = (onset.max() - onset.min()) * count / (count - 1)
        varies = (pl.col("duration").drop_nulls().n_unique() > 1) & (count > 1)
        last["duration"] = pl.when(varies).then(span).otherwise(last["duration"])
        # One that was under way at an image's first sample began before its own first row.
        missed = last["duration"] - span
        is_cut = (onset.min() == pl.col("shown").min()) & (count > 1) & (missed > 2 * span / count)
        last["onset"] = pl.when(is_cut).then(onset.min() - missed).otherwise(onset.min())
    runs = samples.with_columns(run=pl.struct(keys).rle_id()).group_by("run", maintain_order=True)
    fixations = runs.agg(pl.exclude(*last).drop_nulls().first(), **last)
    return fixations.unique([*keys, *values], keep="first", maintain_order=True)


def _clashes(rows: pl.DataFrame, group: Array, export: Export) -> Array:
    """The rows that, in order, cannot follow the one before them in their group."""
    order = rows["order"].to_numpy()
    by = slice(None) if (rising := sorting(group, order)) is None else rising
    least: Array | float = 0.0
    if export.ordered_by == "time" and "duration" in rows.columns:
        least = np.nan_to_num(rows["duration"].to_numpy()[by][:-1]).clip(0) / 2
    in_order, clashes = np.zeros((2, len(rows)), bool)
    in_order[1:] = (np.diff(group[by]) == 0) & (np.diff(order[by]) <= least)
    clashes[by] = in_order
    return np.asarray(clashes)


def _cut_at_restarts(
    rows: pl.DataFrame, session: list[str], export: Export, path: Path
) -> tuple[pl.DataFrame, list[str]]:
    """The rows with `restart`, where two viewings would otherwise be shuffled into one."""
    stream = first_rows(rows, _among(rows, *session, "image", "eye"))
    clashes = _clashes(rows, stream, export)
    always = export.traits.restarts and "trial" not in session
    if not (always or clashes.any()):
        return rows, []
    order, group = pl.col("order"), first_rows(rows, _among(rows, *session, "image"))
    rows = rows.with_columns(
        stream=stream, group=group, cut=np.isin(stream, stream[clashes]) | always
    )
    steps_back = (order.diff() <= 0).fill_null(False) & pl.col("cut")
    rows = rows.with_columns(
        restart=steps_back.cum_sum().over("stream"), together=steps_back.cum_sum().over("group")
    )
    # Unless both eyes restart equally often, each trial has only one of them.
    in_step = (pl.col("last").min() == pl.col("last").max()).over("group")
    rows = rows.with_columns(last=pl.col("restart").max().over("stream"))
    rows = rows.with_columns(restart=pl.when(in_step).then("restart").otherwise("together"))
    if export.is_own:
        _refuse_repeats(rows, export, path)
    remark = "A new trial is taken to begin wherever the time or numbering steps back."
    return rows, [remark] * bool(rows["restart"].sum())


def _refuse_repeats(rows: pl.DataFrame, export: Export, path: Path) -> None:
    """Stop where a number or time repeats, unless it does so because a whole scanpath begins."""
    order = pl.col("order")
    faulty = (order.diff() == 0) | pl.struct(
        _among(rows, "order", "x", "y", "duration")
    ).is_duplicated()
    if export.ordered_by == "number":
        faulty |= (order.diff() < 0) & (order > order.min() + 1)
    if len(repeats := rows.filter(pl.col("cut") & faulty.over("stream"))):
        twice = repeats.filter(order.is_duplicated().over("stream"))
        row = (twice if len(twice) else repeats).row(0, named=True)
        whose = "".join(
            f" {words} {row[role]!r}"
            for role, words in (("subject", "for subject"), ("image", "on"))
            if role in row
        )
        number = "index" if export.ordered_by == "number" else "onset"
        raise InputError(
            f"{path} has two fixations with {number} {row['order']:g}{whose}; remove one, or name "
            "the column that tells them apart: trial, eye or subject"
        )


def _returns(
    rows: pl.DataFrame, session: list[str], viewing: Array, export: Export
) -> Array | None:
    """Viewings that end whenever another image is seen, if that makes more of them."""
    if not (export.traits.running or (export.is_own and "trial" not in session)):
        return None
    order = rows["order"].to_numpy()
    group = first_rows(rows, session)
    if _clashes(rows, group, export).any():
        if export.is_own:
            return None  # each image has numbers or a clock of its own
        order = np.arange(len(rows))
    by = np.lexsort((order, group))
    starts = run_starts(pl.DataFrame({"viewing": viewing[by]}), ["viewing"])
    is_mixed = export.is_own and np.median(np.diff(starts, append=len(rows))) < 2
    if len(starts) == len(np.unique(viewing)) or is_mixed:
        return None
    anew = np.empty_like(viewing)
    anew[by] = spread(by[starts], starts, len(rows))
    return anew


def _one_eye(rows: pl.DataFrame, session: list[str], eye: str) -> tuple[pl.DataFrame, list[str]]:
    """In each trial, the chosen eye if it is there, else both eyes' average, else the other."""
    codes = rows["eye"].drop_nulls().unique().sort()
    sides = {
        code: side
        for side, pattern in _EYES.items()
        for code in codes.filter(codes.str.to_lowercase().str.contains(pattern))
    }
    remarks = []
    if not sides and len(codes) > 1:
        sides = dict(zip(codes, _EYES, strict=False))
        remarks.append(f"Eye {codes[0]} is taken for the left, and eye {codes[1]} for the right.")
    other = "right" if eye == "left" else "left"
    ranks = {
        code: {eye: 0, other: len(codes) + 1}.get(sides.get(code, ""), n)
        for n, code in enumerate(codes, 1)
    }
    rank = pl.col("eye").replace_strict(ranks, default=None, return_dtype=pl.Int32)
    trial = first_rows(rows, session if "trial" in session else _among(rows, *session, "image"))
    ranked = rows.with_columns(rank=rank, of=trial)
    kept = ranked.filter((pl.col("rank") == pl.col("rank").min().over("of")).fill_null(True))
    if len(kept) < len(rows):
        remarks.append(
            f"Both eyes were recorded: took the {eye}, and not the {len(rows) - len(kept):,} "
            f"fixations of the other; choose with `eye={other!r}`."
        )
    elif (kept["rank"] == 0).any():
        remarks.append(f"Took the {eye} eye.")
    if alone := (kept["rank"] > len(codes)).sum():
        remarks.append(f"{alone:,} fixations are of the {other} eye, the only one in their trials.")
    return kept.drop("rank", "of"), remarks
