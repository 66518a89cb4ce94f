"""`saccadia fit`: from data sets to one file that holds a fitted model."""

import hashlib
import json
import logging
import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save

from saccadia.analysis.fitting.examples import Example
from saccadia.analysis.fitting.splits import centre_bias_bits, training_and_validation
from saccadia.analysis.fitting.training import Schedule, Trainer
from saccadia.analysis.fitting.viewers import fit_viewers
from saccadia.data import Dataset
from saccadia.errors import InputError, check_choice, check_count, check_number
from saccadia.files import FilePath, check_folder, write_bytes
from saccadia.models.fitted import Architecture, Fitted, Weights, write_weights
from saccadia.models.fitted.pytorch import check_device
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
    first = Weights(start, {}) if isinstance(start, Architecture) else _weights_of(start)
    epochs = (20 if is_new else 4) if epochs is None else epochs
    learning_rate = (1.5e-3 if is_new else 2e-4) if learning_rate is None else learning_rate
    schedule = Schedule(
        epochs=check_count("epochs", epochs, 1, 10_000),
        learning_rate=check_number("learning_rate", learning_rate, 0, 1, above=True),
        seed=check_count("seed", seed, 0),
    )
    check_count("variants", variants, 1, 1000)
    on_device = check_device(device)

    taught = _weights_of(teacher) if teacher else None
    sight = (taught or first).architecture  # a teacher's features include its pupil's
    if taught and (first.architecture.backbone or first.architecture.cell_deg != sight.cell_deg):
        raise InputError("only a lite model with its teacher's cell_deg can be taught")

    parts = [training_and_validation(dataset) for dataset in datasets]
    training = [
        [Example(part, image, sight, variant) for variant in range(variants)]
        for part, _ in parts
        for image in part.images
    ]
    validation = [
        (part.name, [Example(part, image, sight) for image in part.images], baseline)
        for trained, part in parts
        if part.images
        for baseline in [centre_bias_bits(trained, part)]
    ]
    if not validation:
        raise InputError("fitting needs images to validate on; give at least two images")
    record: dict[str, Any] = {
        "datasets": [_describe(*pair) for pair in parts],
        "started_from": None if is_new else first.record,
        "teacher": taught and taught.record,
        "variants": variants,
        **asdict(schedule),
    }
    examples = [e for group in (*training, *(some for _, some, _ in validation)) for e in group]

    with _workspace(out, overwrite) as folder:
        checkpoint = _Checkpoint(folder / "checkpoint", [record, asdict(first.architecture)])
        saved = checkpoint.read(overwrite)
        features = FeatureCache(Path(cache or folder), examples, device)
        features.fill()
        trainer = Trainer(first, training, features, schedule, on_device, taught)

        def validate() -> list[float]:
            gains = [np.mean(list(trainer.validate(some))) - less for _, some, less in validation]
            named = (
                f"{name} {gain:.3f}" for (name, *_), gain in zip(validation, gains, strict=True)
            )
            _log.info("Validation after %d epochs, in bits: %s", trainer.epoch, ", ".join(named))
            return [float(gain) for gain in gains]

        if saved:
            state, best, scores = saved
            trainer.restore(state)
            _log.info("Resuming after epoch %d.", trainer.epoch)
        else:
            best, scores = dict(first.tensors), [[-math.inf] if is_new else validate()]
        while trainer.epoch < schedule.epochs:
            trainer.run_epoch()
            scores.append(validate())
            if _best_epoch(scores) == trainer.epoch:
                best = trainer.tensors()
            checkpoint.write(trainer.state(), best, scores)

        if not (epoch := _best_epoch(scores)):
            _log.warning("No epoch improved on the starting model, so its weights are kept.")
        gains = {name: gain for (name, *_), gain in zip(validation, scores[epoch], strict=True)}
        record |= {"best_epoch": epoch, "validation_bits": gains}
        fitted = Weights(first.architecture, best, record=record)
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
    if out.is_dir():
        raise InputError(f"{out} is a folder; name a file, such as {out / 'model.safetensors'}")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists; choose another name, or pass --overwrite")
    folder = check_folder(out.with_name(f"{out.name}.unfinished"))
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


class _Checkpoint:
    """The trainer's state, the best weights and the scores so far, in one atomic file."""

    def __init__(self, path: Path, settings: object) -> None:
        self.path, self.settings = path, json.dumps(settings)

    def write(self, state: Mapping[str, Any], best: Mapping[str, Any], scores: object) -> None:
        tensors = {**state, **{f"best:{name}": array for name, array in best.items()}}
        metadata = {"settings": self.settings, "scores": json.dumps(scores)}
        write_bytes(self.path, save(tensors, metadata))

    def read(self, overwrite: bool) -> tuple[dict[str, Any], dict[str, Any], Any] | None:
        if not self.path.exists():
            return None
        with safe_open(self.path, "numpy") as stored:
            metadata = stored.metadata()
        if metadata["settings"] != self.settings:
            if overwrite:
                return None
            raise InputError(
                f"{self.path.parent} holds an unfinished fit with other data or settings; "
                "repeat that command to finish it, or pass --overwrite"
            )
        state = load_file(self.path)
        best = {name[5:]: state.pop(name) for name in list(state) if name.startswith("best:")}
        return state, best, json.loads(metadata["scores"])
