"""`saccadia fit`: from data sets to one file that holds a fitted model."""

import hashlib
import logging
import math
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from saccadia.analysis.fitting.durations import suited_to
from saccadia.analysis.fitting.examples import Example
from saccadia.analysis.fitting.splits import Validation, training_and_validation
from saccadia.analysis.fitting.training import Schedule, Trainer
from saccadia.analysis.fitting.viewers import fit_viewers
from saccadia.data import Dataset
from saccadia.errors import InputError, check_choice, check_count, check_number
from saccadia.files import FilePath, check_folder, check_outputs, check_unused
from saccadia.models.fitted import Architecture, Fitted, Weights, write_weights
from saccadia.models.fitted.pytorch import check_device
from saccadia.workflows.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from saccadia.workflows.feature_cache import FeatureCache

_log = logging.getLogger(__name__)


def fit(
    start: Fitted | Architecture,
    datasets: Sequence[Dataset],
    out: FilePath,
    *,
    epochs: int | None = None,
    learning_rate: float | None = None,
    variants: int = 2,
    teacher: Fitted | None = None,
    seed: int = 0,
    device: str = "cpu",
    cache: FilePath | None = None,
    overwrite: bool = False,
) -> Weights:
    """Fine-tune a fitted model, or train a new architecture, and write the result to `out`.

    The epoch with the best validation score is kept. An interrupted call resumes when repeated.
    With a `teacher`, a `lite` network also learns to imitate what that model makes of each image.
    """
    is_new = isinstance(start, Architecture)
    parts = [training_and_validation(dataset) for dataset in datasets]
    if epochs is None:  # a few images need more passes to add up to a useful number of steps
        images = sum(len(part.images) for part, _ in parts)
        epochs = 20 if is_new else int(np.clip(200 // images, 4, 12))
    learning_rate = (1.5e-3 if is_new else 2e-4) if learning_rate is None else learning_rate
    schedule = Schedule(
        epochs=check_count("epochs", epochs, 1, 10_000),
        learning_rate=check_number("learning_rate", learning_rate, 0, 1, above=True),
        seed=check_count("seed", seed, 0),
    )
    check_count("variants", variants, 1, 1000)
    on_device = check_device(device)

    plan = suited_to(start, [part for part, _ in parts])
    stored = Weights(plan, {}) if isinstance(start, Architecture) else start.stored
    first = replace(stored, architecture=plan)
    taught = _weights_of(teacher) if teacher else None
    sight = _sight(first.architecture, taught)
    training = [
        [Example(part, image, sight, variant) for variant in range(variants)]
        for part, _ in parts
        for image in part.images
    ]
    validation = [Validation.of(*pair, sight) for pair in parts if pair[1].images]
    if not validation:
        raise InputError("fitting needs images to validate on; give at least two images")
    record: dict[str, Any] = {
        "datasets": [_describe(*pair) for pair in parts],
        "started_from": None if is_new else first.record,
        "teacher": taught and taught.record,
        "variants": variants,
        **asdict(schedule),
    }

    with _workspace(out, overwrite) as folder:
        place, settings = folder / "checkpoint", [record, asdict(first.architecture)]
        reached = read_checkpoint(place, settings, overwrite=overwrite)
        examples = [*chain(*training), *chain(*(part.examples for part in validation))]
        features = FeatureCache(Path(cache or folder), examples, device)
        features.fill()
        trainer = Trainer(first, training, features, schedule, on_device, taught)
        if reached:
            trainer.restore(reached.state)
            _log.info("Resuming after epoch %d.", trainer.epoch)
        else:
            at_first = [-math.inf] if is_new else _validate(trainer, validation)
            reached = Checkpoint({}, dict(first.tensors), [at_first])
        while trainer.epoch < schedule.epochs:
            trainer.run_epoch()
            scores = [*reached.scores, _validate(trainer, validation)]
            best = trainer.tensors() if _best_epoch(scores) == trainer.epoch else reached.best
            reached = Checkpoint(trainer.state(), best, scores)
            write_checkpoint(reached, place, settings)

        if not (epoch := _best_epoch(reached.scores)):
            _log.warning("No epoch improved on the starting model, so its weights are kept.")
        names = [part.name for part in validation]
        record["best_epoch"] = epoch
        record["validation_bits"] = dict(zip(names, reached.scores[epoch], strict=True))
        if not is_new:
            record["validation_bits_before"] = dict(zip(names, reached.scores[0], strict=True))
        fitted = Weights(first.architecture, reached.best, record=record)
        write_weights(fitted, out)
    return fitted


def fit_viewer(
    model: Fitted,
    dataset: Dataset,
    subject: str,
    out: FilePath,
    *,
    seed: int = 0,
    device: str = "cpu",
    cache: FilePath | None = None,
    overwrite: bool = False,
) -> Weights:
    """Fit one person's traits on their training images, and write `model` with them to `out`."""
    on_device = check_device(device)
    part = dataset.split("train") if dataset.splits else dataset
    everyone = sorted({name for image in part.images for name in part.scanpaths(image)})
    check_choice("subject", subject, everyone)
    images = [image for image in part.images if len(part.scanpaths(image).get(subject, ())) > 1]
    if not images:
        raise InputError(f"subject {subject!r} has no scanpath of two or more fixations")
    first = _weights_of(model)
    examples = [Example(part, image, first.architecture) for image in images]
    with _workspace(out, overwrite) as folder:
        features = FeatureCache(Path(cache or folder), examples, device)
        features.fill()
        traits = fit_viewers(first, examples, [subject], features, on_device, seed)[subject]
        person = {"dataset": part.name, "subject": subject, "images": len(images), "seed": seed}
        fitted = replace(first, viewer=traits, record={**first.record, "viewer": person})
        write_weights(fitted, out)
    return fitted


def _weights_of(model: Fitted) -> Weights:
    return replace(model.stored, architecture=model.architecture)


def _sight(pupil: Architecture, teacher: Weights | None) -> Architecture:
    """The architecture to compute features for: a teacher's include its pupil's."""
    if teacher is None:
        return pupil
    if pupil.backbone or pupil.cell_deg != teacher.architecture.cell_deg:
        raise InputError("only a lite model with its teacher's cell_deg can be taught")
    return replace(teacher.architecture, without=pupil.without, duration_scale=pupil.duration_scale)


def _validate(trainer: Trainer, validation: Sequence[Validation]) -> list[float]:
    gains = [fmean(trainer.validate(part.examples)) - part.centre_bias_bits for part in validation]
    named = (f"{part.name} {gain:.3f}" for part, gain in zip(validation, gains, strict=True))
    _log.info("Validation at epoch %d, in bits: %s", trainer.epoch, ", ".join(named))
    return gains


def _best_epoch(scores: list[list[float]]) -> int:
    return int(np.argmax([np.mean(gains) for gains in scores]))


def _describe(training: Dataset, validation: Dataset) -> dict[str, Any]:
    digest = hashlib.sha256()
    for part in training, validation:
        for image in part.images:
            for subject, path in part.scanpaths(image).items():
                digest.update(repr((image, subject, part.size(image))).encode())
                digest.update(path.xy.tobytes() + path.duration_ms.tobytes())
    return {
        "name": training.name,
        "ppd": training.ppd,
        "includes_start": training.includes_start,
        "training_images": len(training.images),
        "validation_images": len(validation.images),
        "fixations_sha256": digest.hexdigest(),
    }


@contextmanager
def _workspace(out: FilePath, overwrite: bool) -> Iterator[Path]:
    """A folder beside `out` for work in progress, which goes once the block succeeds."""
    out = Path(out)
    check_outputs(out)
    check_unused(out, overwrite=overwrite)
    folder = check_folder(out.with_name(f"{out.name}.unfinished"))
    yield folder
    shutil.rmtree(folder, ignore_errors=True)
