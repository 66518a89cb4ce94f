"""The part of a data set that is scored, and what all its images share."""

import logging
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from saccadia.analysis.scoring.image import EVERYONE
from saccadia.analysis.scoring.options import ScoringOptions
from saccadia.analysis.scoring.own import OwnScores
from saccadia.analysis.scoring.truth import GroundTruths
from saccadia.data import Dataset, describe_exclusions, load_dataset
from saccadia.data.dataset import fixations_digest
from saccadia.data.design import Where
from saccadia.data.layouts import default_split
from saccadia.errors import InputError, check_count
from saccadia.files import FilePath
from saccadia.forks import check_tables_work
from saccadia.geometry import announce_assumed
from saccadia.limits import MAX_SCORED_GROUPS
from saccadia.workflows.batch import Batch

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Study:
    scored: Dataset
    groups: dict[str, Dataset]  # parts of `scored`, or all of it as `EVERYONE`
    truths: GroundTruths
    settings: dict[str, Any]  # all that the scores depend on, but the models and the pixels

    @classmethod
    def of(
        cls,
        dataset: Dataset | FilePath,
        split: str | None,
        options: ScoringOptions,
        *,
        where: Where | None = None,
        by: str | None = None,
        own: OwnScores | None = None,
    ) -> Self:
        """A `split`: by default `test`, or all images if there is no such split."""
        check_tables_work()
        whole = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
        whole = whole if where is None else whole.where(where)
        split = split or default_split(whole.splits, whole.name)
        scored = whole.split(split)
        if not scored.images:
            raise InputError(f"the {split} split of {whole.name} has no image with fixations")
        faults = describe_exclusions(scored.exclusions)
        _log.info("%s, %s: %s images. %s", whole.name, split, f"{len(scored.images):,}", faults)
        if whole.ppd is None:
            announce_assumed()
        for image, cause in scored.unreadable.items():
            _log.warning("Failed %s: %s", image, cause)
        groups = {EVERYONE: scored} if by is None else scored.by(by)
        check_count(f"the number of groups by {by}", len(groups), 1, MAX_SCORED_GROUPS)
        truths = GroundTruths(whole, scored, options, own or OwnScores())
        truths.centre_bias.announce_if_thin()
        settings = {
            "dataset": whole.name,
            "split": split,
            "where": None if where is None else str(where),
            "by": by,
            "ppd": whole.ppd,
            "includes_start": whole.includes_start,
            **asdict(truths.options),
            "fixations_sha256": _digest({EVERYONE: scored} | groups, truths),
        }
        return cls(scored, groups, truths, settings)

    @property
    def items(self) -> dict[str, Dataset]:
        """Each image as a data set of its own, small enough to send to a worker."""
        return {image: self.scored.select(image) for image in self.scored.images}

    def failures(self, batch: Batch) -> dict[str, str]:
        """The images that could not be read or scored, and why."""
        return self.scored.unreadable | batch.failures

    def outcome(self, batch: Batch) -> dict[str, Any]:
        """What a run's record says beside its settings."""
        exclusions = self.scored.exclusions
        return {"images": len(batch.done), "failed": self.failures(batch), "exclusions": exclusions}


def image_file(item: Dataset) -> Path:
    """The file of one of `Study.items`."""
    return item.path(item.images[0])


def _digest(groups: dict[str, Dataset], truths: GroundTruths) -> str:
    """Of each group's fixations, and of those behind the centre bias."""
    parts = {name: fixations_digest(part) for name, part in groups.items()}
    return sha256(ascii(parts).encode() + truths.centre_bias.counts.tobytes()).hexdigest()
