"""What a network learns from besides people: a teacher, and its own answer to a moved picture."""

import numpy as np

from saccadia.analysis.fitting.network import TorchLayers
from saccadia.analysis.fitting.poses import Pose
from saccadia.analysis.fitting.store import Lesson
from saccadia.models.fitted import readout
from saccadia.models.fitted.layers import Shape, Tensor
from saccadia.models.fitted.pytorch import torch
from saccadia.models.fitted.scene import SPLIT, Scene, as_grid


def heat_logs(net: TorchLayers, scene: Scene) -> Tensor:
    """The natural log of the heatmap's grid."""
    return as_grid(readout.static_log_probabilities(net, scene), scene.shape)


def imitation_loss(
    net: TorchLayers, scene: Scene, pose: Pose, lesson: Lesson, local_weight: float
) -> Tensor:
    """How far a scene is from a teacher's, in its heatmap and its inner features.

    `local_weight` adds the heatmap once more with its broad slopes taken out of both, so that a
    small peak far from the centre counts.
    """
    logs, upright = heat_logs(net, scene), Pose(pose.shape)
    taught = _reposed(net, net.constant(lesson.logs)[None], upright, pose, logs.shape)[0]
    wanted = taught.flatten().softmax(0).reshape(logs.shape)
    features = _reposed(net, net.constant(lesson.trunk), upright, pose, scene.shape)
    guess = net.dense("imitation", scene.trunk, len(features), 0.3)
    error = (guess - features.flatten(1).T).square().mean(dim=1)
    of_cells = wanted.reshape(scene.shape[0], SPLIT, -1, SPLIT).sum(dim=(1, 3)).flatten()
    broad = torch.nn.functional.avg_pool2d(taught[None], 4 * SPLIT, ceil_mode=True)[None]
    broad = torch.nn.functional.interpolate(broad, logs.shape, mode="bilinear")[0, 0]
    local = (taught - broad).flatten().softmax(0) @ (logs - broad).flatten().log_softmax(0)
    return -(wanted * logs).sum() - local_weight * local + error.mean() + error @ of_cells


def unsteadiness(net: TorchLayers, scenes: list[Scene], poses: list[Pose]) -> Tensor:
    """How much the log heatmap differs between two poses, once both are put in the first.

    Places weigh by the root of their heat, so that a region with a small share counts too.
    """
    first, second = (heat_logs(net, scene) for scene in scenes)
    second = _reposed(net, second[None], poses[1], poses[0], first.shape)[0]
    weights = (0.25 * (first + second).detach()).flatten().softmax(0)
    return weights @ (first - second).abs().flatten()


def _reposed(net: TorchLayers, maps: Tensor, old: Pose, new: Pose, shape: Shape) -> Tensor:
    """(count, rows, columns) maps of a picture in one pose, as maps of `shape` in another."""
    centres = np.stack(np.meshgrid(*((np.arange(n) + 0.5) / n for n in shape[::-1])), axis=-1)
    places = net.constant(2 * old.posed(new.unposed(centres)) - 1)
    return torch.nn.functional.grid_sample(
        maps[None], places[None], padding_mode="border", align_corners=False
    )[0]
