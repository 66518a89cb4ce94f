"""From a tracker's clock to the time since each image appeared."""

import polars as pl

from saccadia.data.trackers.export import KEPT, Export

_LATEST_FIRST_MS = 2_000  # a scanpath that begins later is on the recording's clock
_SESSION = ("subject", "recording", "trial")


def with_onsets(rows: pl.DataFrame, export: Export) -> tuple[pl.DataFrame, list[str]]:
    """The rows with `onset` and each kept message's time from the image's onset; and remarks."""
    if "onset" not in rows.columns or rows.is_empty():
        return rows, []
    if export.traits.clock == "image" and export.messages is None:
        return rows, []
    session = [name for name in _SESSION if name in rows.columns]
    length = pl.col("duration").fill_null(0) if "duration" in rows.columns else pl.lit(0)
    viewings = rows.group_by("viewing", maintain_order=True).agg(
        pl.col(session).first(),
        first=pl.col("onset").min(),
        last=(pl.col("onset") + length).max(),
        zero=pl.col("shown").min() if "shown" in rows.columns else pl.lit(None, pl.Float64),
    )
    remarks = []
    if (export.traits.clock or _clock(viewings)) == "image":
        viewings = viewings.with_columns(zero=0.0)
    elif viewings["zero"].null_count() == len(viewings):
        remarks.append(
            "It does not say when images appeared, so onsets count from first fixations."
        )
    viewings = viewings.with_columns(pl.col("zero").fill_null(pl.col("first")))
    times = viewings.select("viewing", "zero")
    if export.messages is not None:
        times = times.join(_message_times(viewings, export.messages), "viewing", "left")
    rows = rows.join(times, "viewing", "left", maintain_order="left")
    moments = [name for name in times.columns if name.startswith(KEPT)]
    return rows.with_columns((pl.col("onset", *moments) - pl.col("zero")).round(3)), remarks


def _clock(viewings: pl.DataFrame) -> str:
    """What onsets count from: the recording, if they are late or never overlap between trials."""
    subject = "subject" if "subject" in viewings.columns else pl.lit(0)
    ordered = viewings.drop_nulls("first").sort("first")
    follows = ordered.select((pl.col("first") >= pl.col("last").shift()).over(subject)).to_series()
    is_running = follows.count() > 0 and follows.sum() > 0.9 * follows.count()
    is_late = ordered.select(pl.col("first").abs().median() > _LATEST_FIRST_MS).item()
    return "recording" if is_running or is_late else "image"


def _message_times(viewings: pl.DataFrame, messages: pl.DataFrame) -> pl.DataFrame:
    """When each message first came while the image was shown, or else last came in its trial."""
    keys = [name for name in _SESSION if name in messages.columns and name in viewings.columns]
    zeros = viewings.select(*keys, "zero", all=0).unique().sort("zero")
    zeros = zeros.with_columns(next=pl.col("zero").shift(-1).over("all", *keys))
    spans = viewings.join(zeros, [*keys, "zero"], nulls_equal=True)
    pairs = spans.join(messages.with_columns(all=0), ["all", *keys], nulls_equal=True)
    onset, zero = pl.col("onset"), pl.col("zero")
    during = (onset >= zero) & (onset < pl.col("next").fill_null(float("inf")))
    times = {}
    for name in messages["name"].unique(maintain_order=True):
        is_it = pl.col("name") == name
        times[KEPT + name] = onset.filter(is_it & during).min()
        if "trial" in keys:
            earlier, any_time = (
                onset.filter(is_it & (onset < zero)).max(),
                onset.filter(is_it).min(),
            )
            times[KEPT + name] = pl.coalesce(times[KEPT + name], earlier, any_time)
    return pairs.group_by("viewing").agg(**times)
