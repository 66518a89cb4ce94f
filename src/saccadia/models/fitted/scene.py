"""What every fixation draws on: the work that is done once per image."""

import math
from typing import NamedTuple

from saccadia.models.fitted.layers import Layers, Shape, Tensor
from saccadia.models.fitted.setup import Setup

CELL_PX = 16  # a cell's side in the picture that a network sees
SPLIT = 4  # a cell is SPLIT × SPLIT spots
MAPS, SPOT_MAPS = 12, 6
_EMBEDDING, _CONTENT = 24, 32


class Scene(NamedTuple):
    shape: Shape
    trunk: Tensor  # (cells, width): what all the rest derives from
    context: Tensor  # (hidden, cells): the image's share of the read-out's first layer
    maps: Tensor  # (maps, cells): priorities for the state to mix; the first is the static one
    spot_maps: Tensor  # (cells, maps, spots): the same within each cell
    embedding: Tensor  # (cells, channels), of unit length: close for things that are alike
    content: Tensor  # (cells, channels): what a fixation there takes in
    gist: Tensor  # (channels,): the image as a whole
    resolved: Tensor = 0.0  # (cells,): the part of the static priority that `spot_maps` details
    setup: Setup = Setup()


def scene_from(net: Layers, shape: Shape, trunk: Tensor, spot_maps: Tensor) -> Scene:
    """The scene of a network's (cells, width) output and its maps within each cell."""
    plan = net.architecture
    return Scene(
        shape,
        trunk,
        context=net.weight("context", (plan.hidden[0], plan.width), 0.5) @ trunk.T,
        maps=net.weight("maps", (MAPS, plan.width), 0.5) @ trunk.T,
        spot_maps=spot_maps,
        embedding=net.normalise(net.dense("embedding", trunk, _EMBEDDING)) / _EMBEDDING**0.5,
        content=net.dense("content", trunk, _CONTENT),
        gist=net.dense("gist", pool(net, "gist.pool", trunk), _CONTENT // 2),
    )


def with_heatmap(net: Layers, scene: Scene, logits: Tensor) -> Scene:
    """The scene with a static density that is exactly the softmax of (cells, spots) `logits`."""
    of_cells = net.log_sum_exp(logits)
    of_spots = logits - of_cells[:, None] + math.log(SPLIT**2)  # 0 where a cell is even
    of_cells = net.log_softmax(of_cells) + math.log(len(of_cells))
    return scene._replace(
        maps=net.xp.concat([of_cells[None], scene.maps[1:]]),
        spot_maps=net.xp.concat([of_spots[:, None], scene.spot_maps[:, 1:]], axis=1),
        resolved=of_cells,
    )


def pool(net: Layers, name: str, x: Tensor) -> Tensor:
    """Two weighted means of (cells, channels) values, side by side."""
    attention = net.xp.exp(net.log_softmax(net.weight(name, (2, x.shape[-1])) @ x.T))
    return (attention @ x).reshape(-1)


def as_grid(values: Tensor, shape: Shape) -> Tensor:
    """(cells, spots) values as one grid of spots."""
    rows, columns = shape
    return values.reshape(rows, columns, SPLIT, SPLIT).swapaxes(1, 2).reshape(SPLIT * rows, -1)


def by_cell(grids: Tensor) -> Tensor:
    """(count, rows, columns) grids of spots as (cells, count, spots)."""
    count, rows = len(grids), grids.shape[1] // SPLIT
    parts = grids.reshape(count, rows, SPLIT, -1, SPLIT).swapaxes(2, 3)
    return parts.reshape(count, -1, SPLIT**2).swapaxes(0, 1)
