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


def run_measured(*command, **options):
    """Run a program; return its seconds and its peak resident memory in MB."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([str(word) for word in command], **quiet, **options) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def show(job, result, target=""):
    """Print one row."""
    print(f"{job:<62} {result:<40} {target}", flush=True)


def show_speedup(job, ours, baseline, target):
    """Print how many times faster than `baseline` seconds `ours` is."""
    result = f"{baseline / ours:,.1f}× ({1e3 * ours:,.4g} ms; {1e3 * baseline:,.5g} ms)"
    show(job, result, f"target ≥ {target}×")
