"""See: from an image to its scene, whichever network and set-up a model has."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from saccadia.arrays import Array, Point
from saccadia.blas import one_blas_thread
from saccadia.models.fitted import image_network, readout
from saccadia.models.fitted.layers import Layers, Shape, Tensor
from saccadia.models.fitted.operations import standard_colours
from saccadia.models.fitted.scene import CELL_PX, Scene, as_grid, by_cell, with_heatmap
from saccadia.models.fitted.setup import Setup
from saccadia.models.fitted.weights import Weights

if TYPE_CHECKING:
    from saccadia.models.fitted.runtime import Runner

TOKEN_RANGE = 7.9  # tokens are clipped to ± this, so that a cache can hold each in a byte


@one_blas_thread()
def see(weights: Weights, picture: Image.Image, tokens: Array | None = None) -> Scene:
    """The neutral scene of a picture that has `CELL_PX` per cell, and of a backbone's tokens."""
    net = Layers(weights.architecture, weights.tensors)
    share = None if tokens is None else backbone_share(net, tokens.clip(-TOKEN_RANGE, TOKEN_RANGE))
    if net.architecture.sees == "papers":
        from saccadia.models.fitted import papers

        return papers.encode(net, papers.extract(picture), share, handedness=1.0)
    inputs = {"rgb": standard_colours(np.asarray(picture))}
    if share is not None:
        inputs["tokens"] = np.ascontiguousarray(as_maps(share, shape_of(picture)))
    return image_network.encode(net, *_runner(weights)(inputs))


def as_recorded(net: Layers, scene: Scene, setup: Setup, field_deg: Point) -> Scene:
    """A scene under a set-up. Its offset and stretch are applied earlier, to the picture."""
    if setup.reshapes:
        logs = as_grid(readout.static_log_probabilities(net, scene), scene.shape)
        scene = with_heatmap(net, scene, by_cell(setup.reshaped(logs, field_deg)[None])[:, 0])
    return scene._replace(setup=setup)


def backbone_share(net: Layers, tokens: Tensor) -> Tensor:
    """(cells, width): what (rows, columns, channels) tokens add to the trunk."""
    flat = net.dropout(tokens.reshape(-1, tokens.shape[-1]), 0.3, channels=True)
    return net.dense("tokens", flat, net.architecture.width)


def as_maps(values: Tensor, shape: Shape) -> Tensor:
    """(cells, channels) as (1, channels, rows, columns)."""
    return values.T.reshape(1, -1, *shape)


def shape_of(picture: Image.Image) -> Shape:
    return picture.height // CELL_PX, picture.width // CELL_PX


@lru_cache(maxsize=4)
def _runner(weights: Weights) -> "Runner":
    from saccadia.models.fitted.onnx_graph import OnnxGraph
    from saccadia.models.fitted.runtime import Runner

    plan, graph = weights.architecture, OnnxGraph(weights.tensors)
    rgb = graph.input("rgb", [1, 3, "height", "width"])
    tokens = graph.input("tokens", [1, plan.width, "rows", "columns"]) if plan.backbone else None
    return Runner(graph, image_network.maps(graph, plan, rgb, tokens))
