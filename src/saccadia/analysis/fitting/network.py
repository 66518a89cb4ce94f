"""The fitted models' network in PyTorch, and the likelihood of recordings under it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from saccadia.analysis.fitting.examples import BYTE_STEPS, Recordings
from saccadia.arrays import Array
from saccadia.models.fitted import Architecture, readout
from saccadia.models.fitted.features import Features
from saccadia.models.fitted.layers import Layers, Shape, Tensor
from saccadia.models.fitted.pytorch import torch
from saccadia.models.fitted.scene import SPLIT, Scene


class TorchLayers(Layers):
    """`Layers` with gradients. A weight that does not exist yet is drawn when first asked for."""

    xp = torch

    def __init__(
        self, architecture: Architecture, tensors: Mapping[str, Array], device: torch.device
    ) -> None:
        self.weights = {name: torch.tensor(t, device=device) for name, t in tensors.items()}
        super().__init__(architecture, self.weights)
        self.device = device
        self.noise: torch.Generator | None = None  # set while training
        self._neighbours = lru_cache(maxsize=1024)(self._find_neighbours)

    def weight(self, name: str, shape: tuple[int, ...], gain: float = 1.0) -> Tensor:
        if name not in self.weights:
            drawn = torch.randn(shape, generator=self.noise, device=self.device)
            self.weights[name] = drawn * gain / shape[-1] ** 0.5
        return self.weights[name]

    def constant(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def affine(self, x: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        return torch.nn.functional.linear(x, matrix, bias)

    def relu(self, x: Tensor) -> Tensor:
        return x.relu_()

    def normalise(self, x: Tensor) -> Tensor:
        return torch.layer_norm(x, x.shape[-1:])

    def log_softmax(self, x: Tensor) -> Tensor:
        return x.log_softmax(-1)

    def take(self, x: Tensor, rows: Tensor) -> Tensor:
        return x.index_select(0, rows.reshape(-1)).reshape(*rows.shape, *x.shape[1:])

    def dropout(self, x: Tensor, rate: float, *, channels: bool = False) -> Tensor:
        if self.noise is None:
            return x
        kept = x.new_empty(x.shape[-1:] if channels else x.shape)
        return x * kept.bernoulli_(1 - rate, generator=self.noise).div_(1 - rate)

    def neighbours(self, shape: Shape, dilation: int = 1) -> Tensor:
        return self._neighbours(shape, dilation)

    def _find_neighbours(self, shape: Shape, dilation: int) -> Tensor:
        return self.constant(super().neighbours(shape, dilation))


class Inputs(NamedTuple):
    """Everything about some recordings that needs no gradient."""

    numbers: Tensor
    recalls: Tensor
    cells: Tensor  # of every fixation
    next_cell: Tensor
    next_spot: Tensor
    cell_sites: Tensor
    spot_sites: Tensor
    log_ms: Tensor
    timed: Tensor


class Likelihoods(NamedTuple):
    """Natural logs, per step. Positions are relative to a uniform density."""

    next_position: Tensor
    static_position: Tensor
    log_duration: Tensor  # 0 where there is no duration


def inputs_of(net: TorchLayers, recordings: Recordings) -> Inputs:
    steps = recordings.steps
    cells, spots = steps.locate(SPLIT)
    next_cell = cells[steps.last + 1, None]
    timed = recordings.duration_ms > 0
    arrays = (
        *steps.summary(),
        cells,
        next_cell,
        spots[steps.last + 1, None],
        readout.site_features(net, steps, np.arange(steps.shape[0] * steps.shape[1])[None]),
        readout.site_features(net, steps, next_cell, SPLIT),
        np.log(np.where(timed, recordings.duration_ms, 200), dtype=np.float32),
        timed,
    )
    return Inputs(*map(net.constant, arrays))


def as_tensors(net: TorchLayers, stored: Features) -> Features:
    """An example's int8 features, as the network takes them."""
    return Features(*(net.constant(x) / BYTE_STEPS for x in stored))


def imitation_loss(net: TorchLayers, scene: Scene, teacher: TorchLayers, taught: Scene) -> Tensor:
    """How far a scene is from a teacher's, in its static density and in its inner features."""
    wanted = readout.static_log_probabilities(teacher, taught).exp()
    cross_entropy = -(wanted * readout.static_log_probabilities(net, scene)).sum()
    guess = net.dense("imitation", scene.trunk, taught.trunk.shape[1], 0.3)
    error = (guess - taught.trunk).square().mean(dim=1)
    return cross_entropy + error.mean() + error @ wanted.sum(dim=1)


def likelihoods(net: TorchLayers, scene: Scene, given: Inputs, traits: Tensor) -> Likelihoods:
    state = readout.arrive(net, scene, given.numbers, given.recalls, given.cells, traits)
    leaving = readout.leave(net, state, given.numbers)
    of_cells = readout.cell_log_probabilities(net, scene, given.cell_sites, state.likeness, leaving)
    of_spots = readout.spot_log_probabilities(
        net, scene, given.spot_sites, given.next_cell, of_cells, leaving
    )
    position = of_cells.gather(1, given.next_cell) + of_spots[:, 0].gather(1, given.next_spot)
    static = readout.static_log_probabilities(net, scene).reshape(-1)
    duration = readout.duration_log_density(net, readout.durations(net, state), given.log_ms)
    uniform = -float(np.log(len(static)))
    return Likelihoods(
        position[:, 0] - uniform,
        net.take(static, (given.next_cell * SPLIT**2 + given.next_spot)[:, 0]) - uniform,
        duration * given.timed,
    )
