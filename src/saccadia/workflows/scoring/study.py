"""The part of a data set that is scored, and what all its images share."""

import logging
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from saccadia.analysis.scoring.protocol import Cases, Protocol
from saccadia.data import Dataset, describe_exclusions, load_dataset
from saccadia.errors import InputError
from saccadia.files import FilePath
from saccadia.geometry import announce_assumed
from saccadia.workflows.batch import Batch

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Study:
    scored: Dataset
    cases: Cases
    settings: dict[str, Any]  # all that the scores depend on, but the models and the pixels

    @classmethod
    def of(cls, dataset: Dataset | FilePath, split: str | None, protocol: Protocol) -> Self:
        """A `split`: by default `test`, or all images if there is no such split."""
        whole = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
        split = split or ("test" if "test" in whole.splits else "all")
        scored = whole.split(split)
        if not scored.images:
            raise InputError(f"the {split} split of {whole.name} has no image with fixations")
        faults = describe_exclusions(scored.exclusions)
        _log.info("%s, %s: %s images. %s", whole.name, split, f"{len(scored.images):,}", faults)
        if whole.ppd is None:
            announce_assumed()
        for image, cause in scored.unreadable.items():
            _log.warning("Failed %s: %s", image, cause)
        cases = Cases(whole, scored, protocol)
        cases.centre_bias.announce_if_thin()
        settings = {
            "dataset": whole.name,
            "split": split,
            "ppd": whole.ppd,
            "includes_start": whole.includes_start,
            **asdict(cases.protocol),
            "fixations_sha256": _digest(scored, cases),
        }
        return cls(scored, cases, settings)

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


def _digest(scored: Dataset, cases: Cases) -> str:
    digest = sha256(cases.centre_bias.counts.tobytes())
    for image in scored.images:
        digest.update(ascii(image).encode())
        for path in scored.scanpaths(image).values():
            digest.update(b"|" + path.xy.tobytes() + path.duration_ms.tobytes())
    return digest.hexdigest()
