"""Images' scores gathered into tables, with intervals and paired differences."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from saccadia.analysis.bootstrap import estimates
from saccadia.analysis.scoring.columns import COLUMNS, Column
from saccadia.analysis.scoring.image import REFERENCES
from saccadia.analysis.scoring.saccades import BINS
from saccadia.arrays import Array


@dataclass(frozen=True)
class Evaluation:
    """The results as tables. `low` and `high` bound a 95% bootstrap interval over images."""

    summary: pl.DataFrame  # table, metric, model, mean, low, high, images, undefined_pairs
    differences: pl.DataFrame  # table, metric, model, minus, mean, low, high, images
    per_image: pl.DataFrame  # image, model, and a column for each table and metric
    distributions: pl.DataFrame  # model, statistic, low, high, count, share
    failures: dict[str, str]  # the images that could not be scored, and why

    @property
    def models(self) -> list[str]:
        """The label of each row, the references last."""
        return self.per_image["model"].unique(maintain_order=True).to_list()

    @property
    def columns(self) -> list[Column]:
        return [column for column in COLUMNS if column.name in self.per_image]


def summarise(
    results: Iterable[tuple[str, dict[str, Any]]],
    count: int,
    models: Sequence[str],
    failures: dict[str, str],
) -> Evaluation:
    """Gather `count` images' results from `score_image`, keeping only their scores in memory."""
    labels, images = [*models, *REFERENCES], []
    values = np.full((len(COLUMNS), len(labels), count), np.nan)
    undefined: Counter[tuple[str, str]] = Counter()
    counts: dict[tuple[str, str], Array] = {}
    for index, (image, rows) in enumerate(results):
        images.append(image)
        for label, row in rows.items():
            some = [row["scores"].get(column.name, np.nan) for column in COLUMNS]
            values[:, labels.index(label), index] = some
            undefined.update({(label, name): pairs for name, pairs in row["undefined"].items()})
            for statistic, bins in row["histograms"].items():
                counts[label, statistic] = np.add(counts.get((label, statistic), 0), bins)

    pairs = [(a, b) for a, b in combinations(range(len(labels)), 2) if a < len(models)]
    summary, differences, per_image = [], [], {}
    for column, scores in zip(COLUMNS, values, strict=True):
        key = {"table": column.table, "metric": column.metric}
        for label, estimate in zip(labels, estimates(scores), strict=True):
            if estimate["images"] or undefined[label, column.name]:
                lost = undefined[label, column.name]
                summary.append({**key, "model": label, **estimate, "undefined_pairs": lost})
                per_image[column.name] = scores.ravel()
        with np.errstate(invalid="ignore"):
            gaps = np.reshape([scores[a] - scores[b] for a, b in pairs], (len(pairs), count))
        for (a, b), estimate in zip(pairs, estimates(gaps), strict=True):
            if estimate["images"]:
                differences.append({**key, "model": labels[a], "minus": labels[b], **estimate})

    names = {"image": images * len(labels), "model": [name for name in labels for _ in images]}
    return Evaluation(
        _frame(summary, ["table", "metric", "model"], undefined_pairs=pl.Int64),
        _frame(differences, ["table", "metric", "model", "minus"]),
        pl.DataFrame(names | per_image, nan_to_null=True),
        _distributions(counts),
        failures,
    )


def _frame(rows: list[dict[str, Any]], keys: list[str], **more: Any) -> pl.DataFrame:
    estimate = dict.fromkeys(("mean", "low", "high"), pl.Float64) | {"images": pl.Int64}
    return pl.DataFrame(rows, dict.fromkeys(keys, pl.String) | estimate | more).fill_nan(None)


def _distributions(counts: dict[tuple[str, str], Array]) -> pl.DataFrame:
    rows = [
        (label, statistic, *BINS[statistic][index : index + 2], count, count / some.sum())
        for (label, statistic), some in counts.items()
        if some.any()
        for index, count in enumerate(some.tolist())
    ]
    return pl.DataFrame(rows, ["model", "statistic", "low", "high", "count", "share"], orient="row")
