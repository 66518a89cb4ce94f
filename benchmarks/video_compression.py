"""Bytes against quality where people looked, for `saccadia compress` and plain x264.

Rewrites the tables in the compression guide; with `test` as its argument, only the first. The
targets are 40% saved and at most 1.5 dB lost. Encodes that no model has a part in are kept in the
temporary folder, so a second run takes a sixth of the time.
"""

import json
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

import av
import numpy as np
from guides import publish
from timing import data_folder

import saccadia as sc
from saccadia.analysis.video.heatmaps import Moment
from saccadia.analysis.video.offsets import CHOSEN, clip_offsets, steady_offsets
from saccadia.analysis.video.watching import picture_ppd
from saccadia.clips.encoding import Encoding
from saccadia.clips.frames import Picture
from saccadia.clips.reading import Clip
from saccadia.clips.writing import write_clip
from saccadia.metrics import fixation_density
from saccadia.workflows.clips.recordings import ClipSet

CRF = 25
PLAIN_CRFS = 23, 28, 33
CELL_PX = 8  # errors are summed in such squares before they are weighted
KEPT = Path(tempfile.gettempdir(), "saccadia-video-benchmark")


def density(points, clip, sigma_deg=1.0):
    """The viewers' positions, blurred."""
    shape = clip.size[1] // CELL_PX, clip.size[0] // CELL_PX
    return fixation_density(
        points, size=clip.size, sigma_px=sigma_deg * picture_ppd(clip.size, None), shape=shape
    )


def measure(clip, gaze, maps, crf=CRF, preset=None):
    """The video's bytes, its gaze-weighted PSNR and its whole PSNR, on luma, with these offsets."""
    errors = []
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.mp4")
        pictures = (Picture(frame, frame.planes(), offsets) for frame, offsets in maps)
        write_clip(clip, pictures, out, Encoding(crf=crf, preset=preset), sound=False)
        for result, frame in zip(Clip(out).frames(), clip.frames(), strict=False):
            squares = np.subtract(result.planes()[0], frame.planes()[0], dtype=np.float32) ** 2
            rows = squares.reshape(-1, CELL_PX, clip.size[0]).sum(axis=1)
            cells = rows.reshape(len(rows), -1, CELL_PX).sum(axis=2) / CELL_PX**2
            if len(points := gaze.during(frame)):
                errors.append(((cells * density(points, clip)).sum(), cells.mean()))
        return [out.stat().st_size, *(10 * np.log10(255**2 / np.mean(errors, axis=0))).tolist()]


def against(plain, result):
    """The bytes saved at equal gaze-weighted PSNR, and the whole PSNR lost at equal size."""
    (sizes, gazes, wholes), (size, gaze, whole) = np.transpose(plain), result
    needed = np.exp(np.polyval(np.polyfit(gazes, np.log(sizes), 2), gaze))
    return 1 - size / needed, np.polyval(np.polyfit(np.log(sizes), wholes, 2), np.log(size)) - whole


def kept(key, work):
    """`work()`, or what it gave before."""
    path = KEPT / sha256(repr((av.__version__, key)).encode()).hexdigest()
    if not path.exists():
        KEPT.mkdir(exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


def plain(clip, gaze, crf):
    maps = ((frame, None) for frame in clip.frames())
    return kept((clip.path.name, crf), lambda: measure(clip, gaze, maps, crf))


def given(clip, grid_of):
    """Offsets by the usual rule, from other heatmaps."""
    ppd = picture_ppd(clip.size, None)
    frames = enumerate(clip.frames())
    return steady_offsets(Moment(frame, grid_of(frame), not n, ppd) for n, frame in frames)


def results(recorded, name):
    clip, gaze = recorded.clip(name), recorded.gaze[name]
    centre = recorded.centre_bias(name)

    def people(frame):  # over the second around the frame, as their raw positions flicker
        times = frame.time_s + np.linspace(-0.5, 0.5, 5)
        points = np.concatenate([gaze.at(time_s, clip.size) for time_s in times])
        return density(points, clip, 0.2)  # the rule for offsets adds the blur of 1°

    def other(label, grid_of):
        return kept((name, CRF, label, CHOSEN), lambda: measure(clip, gaze, given(clip, grid_of)))

    measured = {
        "`lite`": measure(clip, gaze, clip_offsets(clip.frames(), sc.load_model())),
        "A centre bias": other("centre", lambda _: centre),
        "People's own gaze": other("gaze", people),
    }
    curve = [plain(clip, gaze, crf) for crf in PLAIN_CRFS]
    return {label: against(curve, result) for label, result in measured.items()}


if __name__ == "__main__":
    recorded = ClipSet(data_folder() / "clips")
    tests = recorded.names("test")
    others = [name for name in recorded.names("all") if name not in tests]
    for table, names in [("Test clips", tests), ("Other clips", others)][
        : 1 + ("test" not in sys.argv)
    ]:
        rows = [results(recorded, name) for name in names]
        for label in rows[0]:
            saved, lost = np.transpose([row[label] for row in rows])
            cells = (
                f"{saved.mean():.0%} ({saved.min():.0%} to {saved.max():.0%})",
                f"{lost.mean():.2f} ({lost.min():.2f} to {lost.max():.2f})",
            )
            publish("compression.md", table, label, *cells)
