"""A clip with its heatmap laid over it, and a table of attention over time."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from saccadia.analysis.video.heatmaps import Moment, attend
from saccadia.analysis.video.timeline import Timeline
from saccadia.analysis.video.watching import watch
from saccadia.clips.colour import Colour
from saccadia.clips.encoding import Encoding
from saccadia.clips.frames import Frame, Picture, planes_of_rgb
from saccadia.clips.reading import Clip
from saccadia.clips.writing import suffix_for, write_clip
from saccadia.display.pictures import draw_heatmap
from saccadia.files import FilePath, atomic, claim, record_of
from saccadia.models import Model
from saccadia.workflows.clips import ppd_for, record_clip, tracked

LONGEST_SIDE_PX = 1920  # a larger clip is drawn smaller


def simulate_clip(
    model: Model,
    clip: FilePath,
    out: FilePath,
    ppd: float | None = None,
    *,
    screen: str | None = None,
    fov_deg: float | None = None,
    name: str | None = None,
    pictures: bool = True,
    overwrite: bool = False,
) -> list[Path]:
    """Write a clip's attention over time as NAME.attention.csv, and return the paths written.

    Args:
        model: The model that predicts the gaze.
        clip: The video file.
        out: The folder for the results.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        screen: "desktop", "laptop" or "phone": the screen whose width the clip fills.
        fov_deg: The degrees that the clip's width spans.
        name: The NAME of the files; by default the clip's own.
        pictures: Whether to write NAME.heatmap.mp4 too.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    source, name = Clip(clip), name or Path(clip).name
    ppd = ppd_for(source, ppd, screen, fov_deg)
    table = Path(out, f"{name}.attention.csv")
    video = Path(out, f"{name}.heatmap{suffix_for(source)}") if pictures else None
    with claim(table, record_of(table), video, overwrite=overwrite, inputs=[clip]):
        with atomic(table, keep_suffix=False) as partial, partial.open("w", newline="") as file:
            timeline, rows = Timeline(), csv.writer(file, lineterminator="\n")
            rows.writerow(Timeline.COLUMNS)

            def tabled() -> Iterator[Moment[Frame]]:
                for moment in attend(watch(tracked(source, "Watching"), model, ppd)):
                    rows.writerow(timeline.row(moment))
                    yield moment

            if video is None:
                deque(tabled(), maxlen=0)
            else:
                write_overlay(source, tabled(), video)
        record_clip(source, table, model, ppd)
    return [table] if video is None else [video, table]


def write_overlay(
    clip: Clip,
    moments: Iterable[Moment[Frame]],
    out: FilePath,
    *,
    longest_px: int = LONGEST_SIDE_PX,
    crf: float = 20,
) -> None:
    """Write the clip under its heatmaps as 8-bit H.264, with its sound if `out` can hold that."""
    scale = min(1, longest_px / max(clip.size))
    width, height = (max(1, round(scale * side)) for side in clip.size)

    def drawn(moment: Moment[Frame]) -> Picture:
        pixels = replace(moment.frame, box=(0, 0, *clip.size)).rgb((width, height))
        return Picture(moment.frame, planes_of_rgb(np.asarray(draw_heatmap(pixels, moment.grid))))

    sound = Path(out).suffix in (suffix_for(clip), ".mkv")
    encoding = Encoding(crf=crf, preset="veryfast")
    write_clip(clip, map(drawn, moments), out, encoding, colour=Colour(), sound=sound)
