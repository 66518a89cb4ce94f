"""Gradient descent on the likelihood of recordings, one image per step."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from saccadia.analysis.fitting.examples import Example, Recordings
from saccadia.analysis.fitting.network import (
    Inputs,
    TorchLayers,
    as_tensors,
    imitation_loss,
    inputs_of,
    likelihoods,
)
from saccadia.arrays import Array, Rng
from saccadia.errors import InputError
from saccadia.models.fitted import Weights
from saccadia.models.fitted.features import Features
from saccadia.models.fitted.layers import Tensor
from saccadia.models.fitted.pytorch import torch
from saccadia.models.fitted.scene import encode
from saccadia.models.fitted.weights import TRAITS
from saccadia.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")
FeatureSource = Callable[[Example], Features]

SITES_PER_STEP = 400_000  # fixations × cells, which bounds memory
_USUAL_FIXATIONS = 128  # per image; the loss is a sum divided by this
_UNTIMED, _KNOWN, _TRAIT_NOISE = 0.35, 0.3, 0.1  # shares of paths, and a known viewer's jitter
_STATIC_WEIGHT, _DURATION_WEIGHT, _IMITATION_WEIGHT = 0.5, 0.5, 2.0


@dataclass(frozen=True, kw_only=True)
class Schedule:
    epochs: int
    learning_rate: float
    weight_decay: float = 0.1
    seed: int = 0


class _Batch(NamedTuple):
    features: Features
    recordings: Recordings
    inputs: Inputs
    people: Tensor  # each step's row in the table of traits
    known: Tensor  # (steps, 1): whether the network is told who is looking


class Trainer:
    """Fits a network, and a few traits per person. `examples` lists each image's variants."""

    def __init__(
        self,
        start: Weights,
        examples: Sequence[Sequence[Example]],
        features: FeatureSource,
        schedule: Schedule,
        device: torch.device,
        teacher: Weights | None = None,
    ) -> None:
        self.examples, self.features, self.schedule = examples, features, schedule
        self.epoch = 0
        self._teacher = teacher and TorchLayers(teacher.architecture, teacher.tensors, device)
        people = {
            (id(example.dataset), subject): None
            for example, *_ in examples
            for subject in example.dataset.scanpaths(example.image)
        }
        self._row_of = {person: row for row, person in enumerate(people)}
        self.net = net = TorchLayers(start.architecture, start.tensors, device)
        _, sets = np.unique([dataset for dataset, _ in people], return_inverse=True)
        members = np.eye(sets.max() + 1, dtype=np.float32)[sets]
        self._members, self._averaging = map(net.constant, (members, (members / members.sum(0)).T))
        self._spread = start.tensors.get("viewer_spread")
        net.weights.pop("viewer_spread", None)

        net.noise = torch.Generator(device).manual_seed(schedule.seed)
        net.weight("people", (len(people), TRAITS), 0 if start.tensors else 0.3)
        self._loss(self._batch(examples[0][0], np.random.default_rng(0)))  # draws new weights
        self.average = TorchLayers(start.architecture, {}, device)
        self.average.weights |= {name: weight.clone() for name, weight in net.weights.items()}
        decayed = [w.requires_grad_() for w in net.weights.values() if w.ndim > 1]
        biases = [w.requires_grad_() for w in net.weights.values() if w.ndim == 1]
        groups: list[dict[str, Any]] = [{"params": decayed}, {"params": biases, "weight_decay": 0}]
        self._optimiser = torch.optim.AdamW(
            groups, betas=(0.9, 0.99), weight_decay=schedule.weight_decay, fused=True
        )

    def run_epoch(self) -> None:
        """One step on a variant of each image. It depends only on the seed and the state so far."""
        schedule, count = self.schedule, len(self.examples)
        rng = np.random.default_rng([schedule.seed, self.epoch])
        self.net.noise = torch.Generator(self.net.device).manual_seed(int(rng.integers(2**62)))
        plan = [
            (self.examples[i][(self.epoch + i) % len(self.examples[i])], own)
            for i, own in zip(rng.permutation(count), rng.spawn(count), strict=True)
        ]
        weights, averages = list(self.net.weights.values()), list(self.average.weights.values())
        total = schedule.epochs * count
        batches = _ahead(lambda step: self._batch(*step), plan)
        label = f"Epoch {self.epoch + 1} of {schedule.epochs}"
        for step, batch in enumerate(track(batches, label, count), self.epoch * count + 1):
            warmed, left = min(1, 30 * step / total), 1 - 0.95 * step / total
            for group in self._optimiser.param_groups:
                group["lr"] = schedule.learning_rate * warmed * left
            self._optimiser.zero_grad()
            self._loss(batch).backward()
            torch.nn.utils.clip_grad_norm_(weights, 3.0)
            self._optimiser.step()
            with torch.no_grad():  # the result is a running average, over the last tenth or so
                torch._foreach_lerp_(averages, weights, min(1, 8 / step))
        self.epoch += 1
        if not all(weight.isfinite().all() for weight in averages):
            raise InputError("the fit diverged; use a smaller learning rate")

    def validate(self, examples: Iterable[Example]) -> Iterator[float]:
        """For each image, the mean log₂ density of its scored fixations, less a uniform one's."""
        net = self.average
        for example, features in _ahead(lambda e: (e, self.features(e)), examples):
            recordings = example.recordings().as_recalled()
            scored = np.flatnonzero(recordings.scored)
            total = 0.0
            scene = encode(net, as_tensors(net, features))
            for chosen in np.array_split(scored, -(-len(scored) // most_steps(recordings))):
                nobody = torch.zeros(len(chosen), TRAITS + 1, device=net.device)
                given = inputs_of(net, recordings.select(chosen))
                total += float(likelihoods(net, scene, given, nobody).next_position.sum())
            yield total / len(scored) / math.log(2)

    def tensors(self) -> dict[str, Array]:
        """The fitted network. Of the people's traits, only their spread is kept."""
        traits = self._traits(self.average).cpu().numpy()
        tensors = {name: t.cpu().numpy().copy() for name, t in self.average.weights.items()}
        for only_for_training in "people", "imitation", "imitation.bias":
            tensors.pop(only_for_training, None)
        spread = self._spread
        if spread is None:  # fine-tuning is too brief to estimate it anew
            covariance = traits.T @ traits / max(len(traits) - 1, 1)
            spread = np.linalg.cholesky(covariance + _TRAIT_NOISE**2 * np.eye(TRAITS))
        return tensors | {"viewer_spread": spread}

    def state(self) -> dict[str, Array]:
        """All that `restore` needs to go on as if never interrupted."""
        tensors = {"epoch": torch.tensor(self.epoch)}
        for name, weight in self.net.weights.items():
            parts = {"weight": weight, "average": self.average.weights[name]}
            tensors |= {
                f"{k}/{name}": t for k, t in (parts | self._optimiser.state[weight]).items()
            }
        return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        self.epoch = int(state["epoch"].item())
        for name, weight in self.net.weights.items():
            saved = {
                key.partition("/")[0]: torch.tensor(array, device=weight.device)
                for key, array in state.items()
                if key.partition("/")[2] == name
            }
            weight.data.copy_(saved.pop("weight"))
            self.average.weights[name].copy_(saved.pop("average"))
            self._optimiser.state[weight] = saved

    def _batch(self, example: Example, rng: Rng) -> _Batch:
        recordings = example.recordings().without_some_durations(_UNTIMED, rng)
        recordings = recordings.at_most(most_steps(recordings), rng)
        rows = np.array([self._row_of[id(example.dataset), name] for name in recordings.subjects])
        known = (rng.random((len(rows), 1)) < _KNOWN).astype(np.float32)
        owner = recordings.owner[recordings.steps.last]
        return _Batch(
            as_tensors(self.net, self.features(example)),
            recordings,
            inputs_of(self.net, recordings),
            *map(self.net.constant, (rows[owner], known[owner])),
        )

    def _loss(self, batch: _Batch) -> Tensor:
        net = self.net
        traits = net.take(self._traits(net), batch.people)
        noise = torch.randn(traits.shape, generator=net.noise, device=net.device)
        traits = torch.cat([(traits + _TRAIT_NOISE * noise) * batch.known, batch.known], dim=1)
        handedness = batch.recordings.steps.handedness
        scene = encode(net, batch.features, handedness)
        position, static, duration = likelihoods(net, scene, batch.inputs, traits)
        total = position + _STATIC_WEIGHT * static + _DURATION_WEIGHT * duration
        loss = -total.sum() / _USUAL_FIXATIONS
        if self._teacher:
            taught = encode(self._teacher, batch.features, handedness)
            loss = loss + _IMITATION_WEIGHT * imitation_loss(net, scene, self._teacher, taught)
        return loss

    def _traits(self, net: TorchLayers) -> Tensor:
        """Centred within each data set, so that traits cannot say which set an image is from."""
        table = 4 * net.weights["people"]
        return table - self._members @ (self._averaging @ table)


def most_steps(recordings: Recordings) -> int:
    """How many of an image's steps to work on at once."""
    return int(np.clip(SITES_PER_STEP // math.prod(recordings.steps.shape), 1, 512))


def _ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, with a thread working a few items ahead."""
    with ThreadPoolExecutor(1) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
