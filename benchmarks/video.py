"""Heatmaps over time: their accuracy on people's clips, steadiness, speed and memory.

Name some of `accuracy`, `steadiness`, `speed` and `memory` to run only those. Each rewrites its
table in the guides. The targets are +10% in NSS, under 2% of blocks, 3× the playing speed, at most
1.3× a plain encode, and no more memory for a longer clip.
"""

import sys
import tempfile
from collections import deque
from itertools import islice, pairwise
from pathlib import Path

import av
import numpy as np
import polars as pl
from guides import publish
from timing import best_time, data_folder, run_measured

import saccadia as sc
from saccadia.analysis.compression import qp_offsets
from saccadia.analysis.video.offsets import clip_offsets
from saccadia.analysis.video.sources import frames_of
from saccadia.clips.encoding import Encoding
from saccadia.clips.frames import Picture
from saccadia.clips.writing import write_clip
from saccadia.workflows.clips.evaluate import evaluate_clips
from saccadia.workflows.clips.recordings import ClipSet
from saccadia.workflows.compress import compress_clip

MODEL = sc.load_model()
RECORDED = ClipSet(data_folder() / "clips")
TESTS = RECORDED.names("test")
GUIDE = "video.md"
COMMAND = sys.executable, "-m", "saccadia"
CRF = 25
NOISE = 2  # grey levels


def accuracy():
    """NSS on a random fifth of the frames."""
    scores = evaluate_clips(data_folder() / "clips", {"lite": MODEL}, split="all", share=0.2)
    table = scores.per_image.pivot("model", index="image", values="maps_nss")
    for group, is_test in ("The 2 test clips", True), ("The 4 other clips", False):
        means = table.filter(pl.col("image").is_in(TESTS) == is_test).drop("image").mean()
        nss = means.select("lite", "lite, frame by frame", "centre bias", "human").row(0)
        publish(
            GUIDE, "NSS", group, *(f"{each:.2f}" for each in nss), f"{nss[0] / nss[1] - 1:+.0%}"
        )


def steadiness():
    """The first frame of each test clip, held for 2 s under noise."""
    rng, changes = np.random.default_rng(0), {"Over time": [], "Frame by frame": []}
    for name in TESTS:
        first = next(RECORDED.clip(name).frames())
        scene = first.rgb(first.size)
        noises = (NOISE * rng.standard_normal(scene.shape, np.float32) for _ in range(50))
        frames = [np.rint(np.clip(scene + noise, 0, 255)).astype(np.uint8) for noise in noises]
        steady = [offsets for _, offsets in clip_offsets(frames_of(frames, 25), MODEL)]
        alone = [qp_offsets(MODEL.view(frame).heatmap_grid(), first.size) for frame in frames[:15]]
        for way, maps in zip(changes, (steady, alone), strict=True):
            changes[way] += [np.mean(before != after) for before, after in pairwise(maps)]
    for way, shares in changes.items():
        publish("compression.md", "Offsets", way, f"{np.mean(shares):.2%}")


def speed():
    clip = RECORDED.clip(TESTS[0])
    playing_s = float(clip.frame_count / clip.fps)
    deque(islice(sc.video_heatmaps(clip.path, model=MODEL), 2))  # loads the model and the kernels
    seconds = once(lambda: deque(sc.video_heatmaps(clip.path, model=MODEL), 0))
    publish(GUIDE, "Speed", "`video_heatmaps`", f"{playing_s / seconds:.1f}× the playing speed")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.mp4")
        ours = once(lambda: compress_clip(MODEL, clip.path, out, crf=CRF))
        command, _ = run_measured(*COMMAND, "compress", clip.path, "--crf", CRF, "--out", out)
        pictures = (Picture(frame, frame.planes()) for frame in clip.frames())
        plain = once(lambda: write_clip(clip, pictures, out, Encoding(crf=CRF)))
        for name, seconds in ("`compress_clip`", ours), ("`saccadia compress`", command):
            result = (
                f"{seconds / plain:.2f}× a plain encode ({seconds:.1f} s against {plain:.1f} s)"
            )
            publish(GUIDE, "Speed", name, result)


def memory():
    """Peak memory of each job on a clip, and on that clip ten times over."""
    script = "import sys, saccadia\nfor _ in saccadia.video_heatmaps(sys.argv[1]): pass"
    with tempfile.TemporaryDirectory() as folder:
        out = "--preset", "veryfast", "--out", Path(folder, "out.mp4")
        jobs = {
            "video_heatmaps": lambda path: (sys.executable, "-c", script, path),
            "saccadia compress": lambda path: (*COMMAND, "compress", path, *out),
            "saccadia crop": lambda path: (*COMMAND, "crop", path, "--aspect", "9:16", *out),
        }
        paths = [repeated(RECORDED.clip(TESTS[0]), times, folder) for times in (1, 10)]
        for name, job in jobs.items():
            short, long = (run_measured(*job(path))[1] for path in paths)
            publish(GUIDE, "Peak memory", f"`{name}`", f"{short:.0f} MB", f"{long:.0f} MB")


def repeated(clip, times, folder, frames=120):
    """A file of the clip's first frames, over and over."""
    with clip.container() as source, av.open(path := Path(folder, f"{times}.mp4"), "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for turn in range(times):
            source.seek(0)
            packets = [each for each, _ in zip(source.demux(video=0), range(frames), strict=False)]
            shift = turn * (
                max(each.pts for each in packets) - packets[0].pts + 3 * packets[0].duration
            )
            for packet in packets:
                packet.pts, packet.dts, packet.stream = (
                    packet.pts + shift,
                    packet.dts + shift,
                    stream,
                )
                output.mux(packet)
    return path


def once(work):
    return best_time(work, repeats=1, warm_up=False)


if __name__ == "__main__":
    for part in accuracy, steadiness, speed, memory:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
