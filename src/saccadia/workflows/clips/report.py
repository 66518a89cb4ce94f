"""One page with clips under their heatmaps, and each region's share of attention over time."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from saccadia.analysis.regions import Region, RegionsLike, read_regions, warn_of_misfits
from saccadia.analysis.video.heatmaps import Moment, attend
from saccadia.analysis.video.timeline import Shares, Timeline
from saccadia.analysis.video.watching import watch
from saccadia.clips.frames import Frame
from saccadia.clips.reading import Clip
from saccadia.data import write_csv
from saccadia.display.clip_report import render_clip_report
from saccadia.errors import InputError
from saccadia.files import FilePath, check_suffix, claim, record_of, write_bytes, write_record
from saccadia.geometry import announce_assumed
from saccadia.images import find_images
from saccadia.limits import MAX_REPORT_CLIP_SECONDS
from saccadia.models import Model
from saccadia.models.identity import describe_model
from saccadia.workflows.clips import describe_clip, ppd_for, tracked
from saccadia.workflows.clips.overlay import write_overlay
from saccadia.workflows.report import check_page

_LONGEST_SIDE_PX = 960
_CRF = 27


def report_clips(
    model: Model,
    clips: Iterable[FilePath],
    out: FilePath,
    ppd: float | None = None,
    *,
    screen: str | None = None,
    regions: RegionsLike = (),
    csv: FilePath | None = None,
    title: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write one self-contained page that shows attention on clips over time.

    Args:
        model: The model that predicts the gaze.
        clips: The video files.
        out: The `.html` file to write.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        screen: "desktop", "laptop" or "phone": the screen whose width each clip fills.
        regions: What `read_regions` takes. A clip without any is divided into thirds.
        csv: A file that gets a row for each frame and region.
        title: The page's heading.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    paths = find_images(clips)
    inputs = [*paths.values(), regions if isinstance(regions, str | Path) else None]
    record = None if csv is None else record_of(check_suffix(csv, ".csv"))
    with claim(check_page(out), csv, record, overwrite=overwrite, inputs=inputs):
        sources = {name: Clip(path) for name, path in paths.items()}
        _check_length(sum(clip.seconds or 0 for clip in sources.values()))
        marked = read_regions(regions, list(sources))
        ppds = {name: ppd_for(clip, ppd, screen) for name, clip in sources.items()}
        facts = {name: describe_clip(clip, ppds[name]) for name, clip in sources.items()}
        if ppd is None and screen is None:
            announce_assumed([each["ppd"] for each in facts.values()], "`ppd` or `screen`")
        shown = [_shown(model, name, sources[name], marked[name], ppds[name]) for name in sources]
        page = render_clip_report(shown, model.name, title=title)
        write_bytes(out, page.encode(errors="replace"))
        if csv is not None:
            write_csv(pl.concat(_table(shares) for shares, _ in shown), csv)
            write_record(record_of(csv), **describe_model(model), clips=facts)


def _shown(
    model: Model, name: str, clip: Clip, regions: Sequence[Region], ppd: float | None
) -> tuple[Shares, bytes]:
    """A clip's shares, and its overlay as an MP4 file."""
    warn_of_misfits(regions, name, clip.size)
    timeline, rows = Timeline(regions or _thirds(clip)), []

    def noted() -> Iterator[Moment[Frame]]:
        for moment in attend(watch(tracked(clip, "Watching"), model, ppd)):
            frame = moment.frame
            _check_length(frame.time_s)
            facts = frame.time_s, frame.duration_s, moment.starts_shot, moment.ppd
            rows.append(np.array([*facts, *timeline.shares(moment)]))
            yield moment

    with TemporaryDirectory() as folder:
        video = Path(folder, "clip.mp4")
        write_overlay(clip, noted(), video, longest_px=_LONGEST_SIDE_PX, crf=_CRF)
        time_s, duration_s, starts_shot, ppds, *values = np.transpose(rows)
        edges_s = np.append(time_s, time_s[-1] + duration_s[-1])
        timing = edges_s, starts_shot.astype(bool), np.array(values)
        return Shares(name, clip.size, ppds[0], timeline.regions, *timing), video.read_bytes()


def _thirds(clip: Clip) -> list[Region]:
    width, height = clip.size
    if width >= height:
        names = enumerate(("Left", "Middle", "Right"))
        return [Region.box(name, n * width / 3, 0, width / 3, height) for n, name in names]
    names = enumerate(("Top", "Middle", "Bottom"))
    return [Region.box(name, 0, n * height / 3, width, height / 3) for n, name in names]


def _check_length(seconds: float) -> None:
    if seconds > MAX_REPORT_CLIP_SECONDS:
        raise InputError(
            f"a report holds at most {MAX_REPORT_CLIP_SECONDS} seconds of clips; "
            "cut them, or use `saccadia simulate`"
        )


def _table(shares: Shares) -> pl.DataFrame:
    frame, region = np.indices(shares.values.T.shape).reshape(2, -1)
    return pl.DataFrame(
        {
            "image": [shares.name] * len(frame),
            "frame": frame,
            "time_s": shares.edges_s[frame].round(6),
            "shot": shares.starts_shot.cumsum()[frame],
            "region": pl.Series([each.name for each in shares.regions]).gather(region),
            "share": shares.values.T.ravel().round(5),
        }
    )
