"""Handing an encoder its quantiser offsets, which FFmpeg takes only as a list of rectangles."""

from collections.abc import Iterator

import numpy as np

from saccadia.arrays import Array
from saccadia.clips.encoding import BLOCK_PX
from saccadia.clips.pyav import av


class OffsetTagger:
    """Tags frames through a chain of `addroi` filters, which is rebuilt when the offsets change."""

    def __init__(self) -> None:
        self._offsets, self._graph = np.empty((0, 0)), av.filter.Graph()

    def __call__(self, frame: av.VideoFrame, offsets: Array) -> av.VideoFrame:
        if not np.array_equal(offsets, self._offsets):
            self._offsets, self._graph = offsets.copy(), _chain(frame, offsets)
        self._graph.vpush(frame)
        return self._graph.vpull()


def rectangles(offsets: Array) -> Iterator[tuple[int, int, int, int, int]]:
    """(column, row, columns, rows, offset) of few rectangles, of which the first on a block counts.

    Each offset's rectangles may so lie under those of the lower ones.
    """
    for level in np.unique(offsets).tolist():
        covered = np.zeros((len(offsets) + 1, offsets.shape[1] + 2), np.int8)
        covered[:-1, 1:-1] = offsets <= level
        rows, ends = np.nonzero(np.diff(covered))
        tops: dict[tuple[int, int], int] = {}  # of the runs that are still growing downward
        runs: list[set[tuple[int, int]]] = [set() for _ in covered]
        for row, (left, right) in zip(rows[::2], ends.reshape(-1, 2).tolist(), strict=True):
            runs[row].add((left, right))
        for row, present in enumerate(runs):
            for left, right in sorted(tops.keys() - present):
                top = tops.pop((left, right))
                yield left, top, right - left, row - top, level
            tops = dict.fromkeys(present, row) | tops


def _chain(frame: av.VideoFrame, offsets: Array) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.threads = 1
    scale = 51 + 6 * (frame.format.components[0].bits - 8)  # the filter takes a share of all QPs
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base=str(frame.time_base),
    )
    regions = [
        graph.add("addroi", ":".join(str(BLOCK_PX * side) for side in box) + f":{offset}/{scale}")
        for *box, offset in rectangles(offsets)
    ]
    graph.link_nodes(source, *regions, graph.add("buffersink")).configure()
    return graph
