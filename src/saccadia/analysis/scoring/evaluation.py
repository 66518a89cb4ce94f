"""What an evaluation returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from saccadia.analysis.scoring.columns import Column
from saccadia.errors import check_choice
from saccadia.notebooks import render

GROUPED = "summary", "differences", "per_image", "distributions"


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The results as tables. `low` and `high` bound a 95% interval.

    With groups, the first four tables begin with the column `by`, and `group_differences` compares
    the groups over people. All other intervals are bootstrapped over images.
    """

    summary: pl.DataFrame  # table, metric, model, mean, low, high, images, undefined_pairs
    differences: pl.DataFrame  # table, metric, model, minus, mean, low, high, images
    per_image: pl.DataFrame  # image, model, and a column for each table and metric
    distributions: pl.DataFrame  # model, statistic, low, high, count, share
    group_differences: pl.DataFrame  # as differences, with group, people and paired
    failures: dict[str, str]  # the images that could not be scored, and why
    columns: list[Column]
    by: str | None
    _fixations: Callable[[], Iterable[pl.DataFrame]] = field(compare=False)

    @cached_property
    def per_fixation(self) -> pl.DataFrame:
        """A row for each model and scored fixation. It is put together when first asked for."""
        return pl.concat(self._fixations())

    @property
    def models(self) -> list[str]:
        """The label of each row, the references last."""
        return self.per_image["model"].unique(maintain_order=True).to_list()

    @property
    def groups(self) -> list[str]:
        """The values of the column `by`, as text."""
        return self.per_image[self.by].unique(maintain_order=True).to_list() if self.by else []

    def group(self, name: str) -> "Evaluation":
        """The same evaluation with one group's rows in the first four tables, and no `by`."""
        is_ours = pl.lit(check_choice("group", str(name), self.groups)) == pl.nth(0)
        tables = {each: getattr(self, each).filter(is_ours).drop(self.by) for each in GROUPED}
        return replace(self, **tables, by=None)

    def __repr__(self) -> str:
        return f"<Evaluation of {', '.join(self.models)}: see .summary and .differences>"

    def _repr_html_(self) -> str:
        html: str = render(self)
        return html
