"""What every benchmark shares: timing, peak memory and the printed table."""

import os
import subprocess
import sys
import time
from pathlib import Path

# The literal forms of the tuned kernels live beside the tests, in the package `literal`.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))


def data_folder():
    """The folder of public data sets."""
    if "SACCADIA_DATA" not in os.environ:
        sys.exit("set SACCADIA_DATA to the folder of data sets")
    return Path(os.environ["SACCADIA_DATA"])


def best_time(work, *, repeats=7, warm_up=True):
    """The shortest of several runs of `work()`, in seconds."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run_measured(*command, **options):
    """Run a program; return its seconds and the peak resident memory of any process, in MB."""
    printed = subprocess.check_output(
        [sys.executable, "-c", _MEASURE, *map(str, command)], **options
    )
    seconds, megabytes = map(float, printed.split())
    return seconds, megabytes


def show(job, result, target=""):
    """Print one row."""
    print(f"{job:<62} {result:<40} {target}", flush=True)


def show_speedup(job, ours, baseline, target):
    """Print how many times faster than `baseline` seconds `ours` is."""
    result = f"{baseline / ours:,.1f}× ({1e3 * ours:,.4g} ms; {1e3 * baseline:,.5g} ms)"
    show(job, result, f"target ≥ {target}×")
