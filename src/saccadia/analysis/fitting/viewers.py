"""Fitting a person's few traits, with the network left as it is."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from saccadia.analysis.fitting.examples import Example
from saccadia.analysis.fitting.network import TorchLayers, as_tensors, inputs_of, likelihoods
from saccadia.analysis.fitting.training import FeatureSource, most_steps
from saccadia.models.fitted import Weights
from saccadia.models.fitted.pytorch import torch
from saccadia.models.fitted.scene import Scene, encode
from saccadia.models.fitted.weights import TRAITS
from saccadia.progress import track

_STEPS, _MOST_PASSES, _FIRST_RATE = 400, 25, 0.1


def fit_viewers(
    weights: Weights,
    examples: Sequence[Example],
    subjects: Sequence[str],
    features: FeatureSource,
    device: torch.device,
    seed: int = 0,
) -> dict[str, tuple[float, ...]]:
    """Each subject's most probable traits, with the population's spread as the prior."""
    net = TorchLayers(weights.architecture, weights.tensors, device)
    spread = net.weights["viewer_spread"]
    standard = torch.zeros(len(subjects), TRAITS, device=device, requires_grad=True)
    optimiser = torch.optim.Adam([standard])
    rng = np.random.default_rng(seed)
    passes = min(-(-_STEPS // len(examples)), _MOST_PASSES)
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(passes)])

    @lru_cache(maxsize=128)
    def scene_of(index: int) -> Scene:
        return encode(net, as_tensors(net, features(examples[index])))

    for step, index in enumerate(track(order, "Fitting traits")):
        recordings = examples[index].recordings(subjects)
        recordings = recordings.at_most(most_steps(recordings), rng)
        rows = np.array([subjects.index(name) for name in recordings.subjects])
        people = net.constant(rows[recordings.owner[recordings.steps.last]])
        traits = torch.nn.functional.pad(net.take(standard @ spread.T, people), (0, 1), value=1)
        given = inputs_of(net, recordings)
        position, _, duration = likelihoods(net, scene_of(index), given, traits)
        loss = standard.square().sum() / (2 * len(examples)) - (position + duration).sum()
        optimiser.param_groups[0]["lr"] = _FIRST_RATE * (1 - step / len(order)) ** 2
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    fitted = (standard @ spread.T).tolist()
    return {subject: tuple(traits) for subject, traits in zip(subjects, fitted, strict=True)}
