"""The `simulate` command: start-up, two workers against one, and memory over a batch."""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from PIL import Image
from timing import best_time, data_folder, run_measured, show

from saccadia.models import DEFAULT_MODEL

QUICK = "--quick" in sys.argv  # a tenth of the work, only to see that the benchmark runs
PHOTOS = sorted((data_folder().resolve() / "osie/stimuli").iterdir())


def simulate(images, *options):
    """The words of the command."""
    words = "simulate", images, "--out", "out", "--overwrite", *options
    return [sys.executable, "-m", "saccadia", *map(str, words)]


def folder_of(count, photos):
    folder = Path(tempfile.mkdtemp(dir="."))
    for number, photo in enumerate(islice(cycle(photos), count)):
        (folder / f"{number}{photo.suffix}").symlink_to(photo.resolve())
    return folder


def start_up():
    repeats = 1 if QUICK else 5
    imports = partial(run_measured, sys.executable, "-c", "import numba, PIL.Image")
    baseline = best_time(imports, repeats=repeats)
    for model in dict.fromkeys(["wang2011", DEFAULT_MODEL]):
        command = simulate(PHOTOS[0], "--model", model, "--viewers", 3, "--no-pictures")
        seconds = best_time(partial(run_measured, *command), repeats=repeats)
        result = f"{seconds / baseline:.1f}× ({seconds:.2f} s; {baseline:.2f} s)"
        show(f"simulate, {model}, 3 viewers / importing Numba and Pillow", result, "target ≤ 6×")


def throughput():
    """Whole commands, start-up included, on as many photos as one worker does in some 30 s."""
    few = folder_of(8, PHOTOS)
    run_measured(*simulate(few))  # compiles
    seconds_each = (run_measured(*simulate(few, "--workers", 1))[0] - 1) / 8
    count = max(4, round((3 if QUICK else 30) / max(seconds_each, 0.05)))
    folder = folder_of(count, PHOTOS)
    one, two = (count / run_measured(*simulate(folder, "--workers", n))[0] for n in (1, 2))
    result = f"{two / one:.2f}× ({two:.1f} and {one:.1f} images/s)"
    show(f"two workers / one, {DEFAULT_MODEL}, {count} photos", result, "target ≥ 1.7×")


def total_peak_mb(command):
    """The peak of the summed resident memory of a command and its workers."""
    import psutil

    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as parent:
        while parent.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [parent, *parent.children()]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.05)
    if parent.returncode:
        raise subprocess.CalledProcessError(parent.returncode, command)
    return peak / 2**20


def memory():
    """Small photos, so that a thousand take seconds and any growth stands out."""
    photos = [Path(f"small{number}.jpg") for number in range(20)]
    for source, target in zip(PHOTOS, photos, strict=False):
        with Image.open(source) as photo:
            photo.resize((240, 180)).save(target)
    counts = (10, 100) if QUICK else (100, 1000)
    options = "--ppd", 24, "--viewers", 3, "--workers", 2
    few, many = (total_peak_mb(simulate(folder_of(n, photos), *options)) for n in counts)
    result = f"{many / few:.2f}× ({many:.0f} MB; {few:.0f} MB)"
    show(f"memory of all processes, {counts[1]:,} images / {counts[0]}", result, "target ≈ 1×")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        start_up()
        throughput()
        memory()
