"""The report on clips: one page that holds its own videos, charts and script."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from saccadia import __version__
from saccadia.analysis.video.timeline import Shares

_FOLDER = Path(__file__).parent
_POINTS = 600  # at most, along a curve
# Okabe and Ito's colours, which stay apart for colour-blind readers
_COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8f8f8f"


def render_clip_report(
    clips: Sequence[tuple[Shares, bytes]], model: str, *, title: str | None = None
) -> str:
    """The HTML for each clip's shares and its MP4 file, as predicted by the `model` so named."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True, undefined=jinja2.StrictUndefined
    )
    names = [shares.name for shares, _ in clips]
    return templates.get_template("page.html").render(
        title=title or (" and ".join(names) if len(names) < 3 else f"{len(names)} clips"),
        clips=[_section(shares, video) for shares, video in clips],
        model=model,
        version=__version__,
    )


def _section(shares: Shares, video: bytes) -> dict[str, Any]:
    start_s, end_s = shares.edges_s[[0, -1]].tolist()
    curves = shares.means(min(_POINTS, max(2, shares.values.shape[1])))
    across = start_s + (np.arange(curves.shape[1]) + 0.5) / curves.shape[1] * (end_s - start_s)
    across *= 100 / end_s
    regions = [
        {
            "name": region.name,
            "colour": colour,
            "outline": " ".join(f"{x:g},{y:g}" for x, y in region.points),
            "corner": 100 * np.clip(np.min(region.points, axis=0) / shares.size, 0, 0.95),
            "curve": " ".join(map("{:.2f},{:.1f}".format, across, 100 - 100 * curve)),
            "mean": curve.mean(),
            "peak": values.max(),
            "peak_s": shares.edges_s[values.argmax()],
        }
        for region, colour, curve, values in zip(
            shares.regions, cycle(_COLOURS), curves, shares.values, strict=False
        )
    ]
    steps = (step * 10**power for power in range(-2, 4) for step in (1, 2, 5))
    step_s = next(step for step in steps if end_s / step <= 8)
    return {
        "shares": shares,
        "video": b64encode(video).decode(),
        "regions": regions,
        "end_s": end_s,
        "cuts_s": shares.edges_s[:-1][shares.starts_shot][1:].tolist(),
        "ticks_s": np.arange(0, end_s, step_s).tolist(),
    }
