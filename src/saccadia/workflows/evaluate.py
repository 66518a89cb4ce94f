"""Scoring models against a data set's people, image by image."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from saccadia.analysis.scoring.columns import TABLES
from saccadia.analysis.scoring.image import score_image
from saccadia.analysis.scoring.predictions import FromModel, Prediction
from saccadia.analysis.scoring.protocol import Cases, Protocol
from saccadia.analysis.scoring.summary import Evaluation, summarise
from saccadia.data import Dataset, write_csv
from saccadia.display.scores import plot_distributions, plot_scores
from saccadia.display.style import save_figure
from saccadia.errors import InputError
from saccadia.files import RECORD, FilePath, claim_folder, write_record
from saccadia.images import read_image
from saccadia.models import Model
from saccadia.models.fitted import Fitted
from saccadia.models.identity import fingerprint
from saccadia.progress import track
from saccadia.workflows.batch import run_batch
from saccadia.workflows.scoring.entrants import describe_entrant, label_entrants
from saccadia.workflows.scoring.given import FixationTable, read_map
from saccadia.workflows.scoring.study import Study, image_file

CSV_FILES = ("summary", "differences", "per_image", "distributions")
OUTPUTS = (
    RECORD,
    *(f"{name}.csv" for name in CSV_FILES),
    *(f"{name}.png" for name in (*TABLES, "distributions")),
)
# A data set of one image, and by label what other people's files hold for it.
_Item: TypeAlias = tuple[Dataset, dict[str, Path | Prediction]]
_log = logging.getLogger(__name__)


def evaluate(
    dataset: Dataset | FilePath,
    models: object,
    *,
    split: str | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    overwrite: bool = False,
    **protocol: Any,
) -> Evaluation:
    """Score `models` on a `split`: by default `test`, or all images if there is no such split.

    `models` is one thing that `load_entrant` takes, a list of them, or a mapping from labels to
    them. `protocol` holds the options of `Protocol`.

    With `out`, tables and plots are written there, and the images are a batch as `run_batch`
    describes. Without, they are scored in this process, and any error is raised.
    """
    entrants = label_entrants(models)
    study = Study.of(dataset, split, Protocol(**protocol))
    _announce(study.cases.protocol)
    _warn_of_training_images(entrants, study)
    given = {
        label: entrant.by_image(study.scored)
        for label, entrant in entrants.items()
        if not isinstance(entrant, Model)
    }
    runnable = {
        label: each if isinstance(each, Model) else None for label, each in entrants.items()
    }
    job = _ScoreImage(study.cases, runnable)
    items: dict[str, _Item] = {
        image: (one, {label: some[image] for label, some in given.items() if image in some})
        for image, one in study.items.items()
    }
    if out is None:
        if (workers, scheduler, timeout_s) != (None, None, None):
            raise InputError("workers, scheduler and timeout_s need a folder for results; give out")
        results = ((image, job(items[image])) for image in track(items, "Scoring"))
        return summarise(results, len(items), list(entrants), study.scored.unreadable)

    settings = study.settings | {
        "models": {label: describe_entrant(entrant) for label, entrant in entrants.items()}
    }
    tables = [Path(each.path) for each in entrants.values() if isinstance(each, FixationTable)]
    with claim_folder(out, OUTPUTS, overwrite=overwrite):
        batch = run_batch(
            job,
            items,
            out=out,
            settings=settings,
            identity=fingerprint(runnable, out=Path(out)),
            outputs=OUTPUTS,
            sources=lambda item: [
                image_file(item[0]),
                *(part for part in item[1].values() if isinstance(part, Path)),
                *tables,
            ],
            workers=workers,
            scheduler=scheduler,
            timeout_s=timeout_s,
            overwrite=overwrite,
        )
        if not batch.done:
            batch.raise_failures()
        evaluation = summarise(
            batch.results(), len(batch.done), list(entrants), study.failures(batch)
        )
        _write(evaluation, Path(out))
        write_record(Path(out) / RECORD, **settings, **study.outcome(batch))
    return evaluation


@dataclass(frozen=True)
class _ScoreImage:
    """The work on one image, wherever it runs."""

    cases: Cases
    models: Mapping[str, Model | None]  # None where the item holds the prediction

    def __call__(self, item: _Item) -> dict[str, Any]:
        dataset, given = item
        case = self.cases.of(dataset)
        pixels = cache(lambda: read_image(image_file(dataset)))

        def predictions() -> Iterator[tuple[str, Prediction]]:
            for label, model in self.models.items():
                if model is not None:
                    yield label, FromModel(model.view(pixels(), case.ppd), model.has_durations)
                elif (part := given.get(label)) is not None:
                    yield label, read_map(part, case.size) if isinstance(part, Path) else part

        return score_image(case, predictions())


def _announce(protocol: Protocol) -> None:
    if protocol.needs_scanpaths:
        timed = f", or {protocol.seconds:g} s with durations" if protocol.seconds else ""
        length = f"{protocol.fixations} fixations{timed}"
        _log.info("Sampling %d scanpaths per image, each of %s.", protocol.samples, length)


def _warn_of_training_images(entrants: Mapping[str, object], study: Study) -> None:
    name, split = study.scored.name, study.settings["split"].lower()
    for label, model in entrants.items():
        if (
            split in ("all", "train")
            and isinstance(model, Fitted)
            and name in model.stored.datasets
        ):
            _log.warning("%s was fitted to images of %s, so these scores flatter it.", label, name)


def _write(evaluation: Evaluation, out: Path) -> None:
    for name in CSV_FILES:
        write_csv(getattr(evaluation, name), out / f"{name}.csv")
    for table in evaluation.summary["table"].unique():
        save_figure(plot_scores(evaluation, table), out / f"{table}.png")
    if not evaluation.distributions.is_empty():
        save_figure(plot_distributions(evaluation), out / "distributions.png")
