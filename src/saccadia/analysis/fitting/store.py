"""What is computed once for each example: its picture, a backbone's tokens, a teacher's lesson."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Protocol

import numpy as np
from PIL import Image

from saccadia.analysis.fitting.examples import Example
from saccadia.analysis.fitting.poses import Pose
from saccadia.arrays import Array
from saccadia.models.fitted import Architecture, Weights, readout
from saccadia.models.fitted.layers import Layers
from saccadia.models.fitted.scene import Scene, scene_from, with_heatmap
from saccadia.models.fitted.sight import TOKEN_RANGE, see

_MOST_PX_PER_CELL = 26  # of a kept picture: enough for any pose
_BYTE_STEPS = 16  # a token's value is held as a whole number of sixteenths


class Arrays(Protocol):
    def __contains__(self, name: str, /) -> bool: ...
    def __getitem__(self, name: str, /) -> Array: ...
    def __setitem__(self, name: str, array: Array, /) -> None: ...


class Store:
    """Keeps its arrays in `arrays`, under names that say all that each depends on."""

    def __init__(self, arrays: Arrays, device: str = "cpu") -> None:
        self._arrays, self._device = arrays, device
        self._digest_of = cache(lambda example: hashlib.sha256(example.content()).hexdigest())

    def source(self, example: Example) -> Image.Image:
        """The example's picture, no larger than its poses need."""

        def reduced() -> Array:
            picture = example.source()
            rows, columns = example.shape
            picture.thumbnail((_MOST_PX_PER_CELL * columns, _MOST_PX_PER_CELL * rows))
            return np.asarray(picture)

        return Image.fromarray(self._kept(example, "picture", reduced))

    def tokens(self, example: Example, pose: Pose, plan: Architecture) -> Array | None:
        """What `plan`'s backbone sees in a pose, or None if it has no backbone."""
        if plan.backbone is None:
            return None
        from saccadia.models.fitted.backbone import Source, load_backbone

        def in_bytes() -> Array:
            backbone = load_backbone(Source.of(plan), self._device)
            tokens = backbone.tokens(np.asarray(pose.picture(example.source(), backbone.patch_px)))
            steps: Array = np.rint(_BYTE_STEPS * tokens.clip(-TOKEN_RANGE, TOKEN_RANGE))
            return steps.astype(np.int8)

        return self._kept(example, (pose, Source.of(plan)), in_bytes) * np.float32(1 / _BYTE_STEPS)

    def scene(self, example: Example, weights: Weights) -> Scene:
        """A model's neutral scene of the picture as it is."""
        pose = Pose(example.shape)
        tokens = self.tokens(example, pose, weights.architecture)
        return see(weights, pose.picture(self.source(example)), tokens)

    def lesson(self, example: Example, teacher: Weights) -> Scene:
        """A teacher's scene, kept as its heatmap and its trunk."""
        net = Layers(teacher.architecture, teacher.tensors)

        def side_by_side() -> Array:
            scene = self.scene(example, teacher)
            logs = readout.static_log_probabilities(net, scene)
            return np.concatenate([logs, scene.trunk], axis=1, dtype=np.float16)

        both = self._kept(example, teacher.tensors["maps"].tobytes(), side_by_side)
        logs, trunk = np.split(both.astype(np.float32), [-teacher.architecture.width], axis=1)
        return with_heatmap(net, scene_from(net, example.shape, trunk, logs[:, None]), logs)

    def _kept(self, example: Example, kind: object, compute: Callable[[], Array]) -> Array:
        facts = repr((self._digest_of(example), example.shape, kind))
        if (name := hashlib.sha256(facts.encode()).hexdigest()[:32]) not in self._arrays:
            self._arrays[name] = compute()
        return self._arrays[name]
