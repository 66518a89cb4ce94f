"""The large pretrained network that `deep` sees through: finding, loading and running it."""

import json
import os
from collections.abc import Callable
from functools import lru_cache, partial
from threading import Lock
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open

from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.models.fitted.hub import published_file
from saccadia.models.fitted.onnx_graph import OnnxGraph
from saccadia.models.fitted.operations import Value, standard_colours
from saccadia.models.fitted.runtime import Runner
from saccadia.models.fitted.transformer import layer_outputs
from saccadia.models.fitted.weights import Architecture

WINDOW_CELLS = 64  # attention is quadratic, so a larger lattice is seen in windows of this side
_locks: dict[int, Lock] = {}  # by process, since a fork could copy a lock while it is taken


class Source(NamedTuple):
    """Which tokens a network takes."""

    name: str  # on the Hugging Face hub, or a folder
    revision: str | None
    layers: tuple[int, ...]
    in_bytes: bool  # whether a CPU multiplies in 8 bits, which is faster and a little noisy

    @classmethod
    def of(cls, plan: Architecture) -> "Source":
        layers, in_bytes = plan.backbone_layers, plan.backbone_in_bytes
        return cls(str(plan.backbone), plan.backbone_revision, layers, in_bytes)


class Backbone:
    """Some layers of a DINOv2 model, with one patch per lattice cell."""

    def __init__(self, source: Source, device: str) -> None:
        self.source = source
        config = json.loads(
            published_file(source.name, source.revision, "config.json").read_bytes()
        )
        if config.get("model_type") != "dinov2" or config.get("use_swiglu_ffn"):
            raise InputError(
                f"the backbone must be a small, base or large DINOv2 model; {source.name} is not"
            )
        if (needed := max(source.layers)) > (depth := config["num_hidden_layers"]):
            raise InputError(
                f"the backbone {source.name} has {depth} layers, but {needed} are needed"
            )
        self.patch_px: int = config["patch_size"]
        self.channels: int = len(source.layers) * config["hidden_size"]
        network = partial(layer_outputs, config=config, layers=source.layers)
        path = published_file(source.name, source.revision, "model.safetensors")
        try:
            with safe_open(path, "numpy") as stored:
                self._see = _runnable(network, stored, source.in_bytes, device)
        except SafetensorError as error:
            raise InputError(f"{path} is damaged; delete it and try again ({error})") from None

    def tokens(self, picture: Array) -> Array:
        """(rows, columns, channels): each layer's output, normalised, side by side."""
        patch = self.patch_px
        rgb = standard_colours(picture)
        rows, columns = picture.shape[0] // patch, picture.shape[1] // patch
        tokens = np.empty((rows, columns, self.channels), np.float32)
        for top, bottom in _windows(rows):
            for left, right in _windows(columns):
                window = rgb[..., top * patch : bottom * patch, left * patch : right * patch]
                seen = self._see(np.ascontiguousarray(window))[0, 1:]
                tokens[top:bottom, left:right] = seen.reshape(bottom - top, right - left, -1)
        return tokens


def load_backbone(source: Source, device: str = "cpu") -> Backbone:
    """A backbone, loaded once per process. One from the hub is downloaded on its first use."""
    with _locks.setdefault(os.getpid(), Lock()):
        return _cached_backbone(source, device)


_cached_backbone = lru_cache(maxsize=2)(Backbone)


def _runnable(
    network: Callable[..., Value], stored: safe_open, in_bytes: bool, device: str
) -> Callable[[Array], Array]:
    if device != "cpu":
        from saccadia.models.fitted.torch_graph import run_in_pytorch

        names = stored.keys()
        return run_in_pytorch(network, {name: stored.get_tensor(name) for name in names}, device)
    graph = OnnxGraph({}, in_bytes=in_bytes)
    rgb = graph.input("rgb", [1, 3, "height", "width"])
    runner = Runner(graph, [network(graph, rgb, stored.get_tensor)])
    return lambda rgb: runner({"rgb": rgb})[0]


def _windows(cells: int) -> list[tuple[int, int]]:
    count = -(-cells // WINDOW_CELLS)
    return [(cells * part // count, cells * (part + 1) // count) for part in range(count)]
