import errno
import logging
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pytest

import saccadia as sc
from saccadia.workflows.batch import WithFiles, run_batch, workers

NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4}


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".saccadia")


def test_results_come_back_in_order_and_a_failure_costs_only_itself(tmp_path):
    def job(number):
        print("a job may print")
        return {"inverse": 1 / (number - 2), "counts": np.arange(number)}

    batch = run_batch(job, NUMBERS, out=tmp_path, settings={}, workers=2)
    assert [(name, value["counts"]) for name, value in batch.results()] == [
        ("one", [0]),
        ("three", [0, 1, 2]),
        ("four", [0, 1, 2, 3]),
    ]
    assert batch.failures == {"two": "ZeroDivisionError: division by zero"}
    with pytest.raises(sc.InputError, match="1 of 4 failed"):
        batch.raise_failures()


def test_an_item_that_kills_its_worker_costs_only_itself_and_an_innocent_one_nothing(tmp_path):
    def job(number):
        if number == 2 or (number == 3 and not (tmp_path / "died").exists()):
            (tmp_path / ("died" if number == 3 else "other")).touch()
            os._exit(1)
        return number

    batch = run_batch(job, NUMBERS, out=tmp_path, settings={}, workers=2)
    assert dict(batch.results()) == {"one": 1, "three": 3, "four": 4}
    assert "ended every worker" in batch.failures["two"]
    again = run_batch(job, NUMBERS, out=tmp_path, settings={})  # the killer alone is left
    assert again.failures == batch.failures


def test_a_lone_item_runs_here_and_a_failed_one_leaves_nothing(tmp_path):
    batch = run_batch(lambda _: os.getpid(), {"only": 0}, out=tmp_path / "a", settings={})
    assert list(batch.results()) == [("only", os.getpid())]
    with pytest.raises(ZeroDivisionError):
        run_batch(lambda number: 1 / number, {"only": 0}, out=tmp_path / "b", settings={})
    assert visible(tmp_path) == ["a"]


def test_workers_are_single_threaded(tmp_path):
    def job(_):
        import polars
        import threadpoolctl

        from saccadia.compiled import thread_count

        pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
        torch_threads = int(os.environ["OMP_NUM_THREADS"])  # which PyTorch reads as it loads
        return [thread_count(), polars.thread_pool_size(), torch_threads, *pools]

    batch = run_batch(job, {"a": 0, "b": 0}, out=tmp_path, settings={}, workers=1)
    assert {count for _, counts in batch.results() for count in counts} == {1}


def test_a_workers_warnings_and_notices_reach_the_caller(tmp_path, caplog):
    def job(number):
        logging.getLogger("saccadia.job").info("said once")
        warnings.warn(f"doubt {number}", sc.InputWarning, stacklevel=1)

    caplog.set_level(logging.INFO, "saccadia")
    with pytest.warns(sc.InputWarning) as caught:
        run_batch(job, NUMBERS, out=tmp_path, settings={}, workers=2)
    assert sorted(str(doubt.message) for doubt in caught) == [f"doubt {n}" for n in range(1, 5)]
    assert caplog.messages.count("said once") == 1
    assert "Done: 4 of 4" in caplog.messages


def test_a_job_that_workers_cannot_load_stops_the_run(tmp_path):
    class Unloadable:
        def __reduce__(self):
            return int, ("not a job",)

    with pytest.raises(ChildProcessError, match="a worker could not start: ValueError"):
        run_batch(Unloadable(), NUMBERS, out=tmp_path, settings={}, workers=1)


@pytest.fixture
def copy_text(tmp_path):
    """A one-item batch that copies a file and logs each time that it does."""
    source = tmp_path / "source.txt"
    source.write_text("first")

    def job(path):
        run.calls += 1
        return WithFiles(path.read_text(), {"deep/copy.txt": path.read_bytes()})

    def run(settings=None, **options):
        batch = run_batch(
            job,
            {"item": source},
            out=tmp_path / "out",
            settings=settings or {"model": {"size": (1, 2)}},
            outputs=["table.csv"],
            sources=lambda path: [path],
            files=lambda name: ["deep/copy.txt"],
            **options,
        )
        return dict(batch.results())["item"]

    run.calls, run.source, run.out = 0, source, tmp_path / "out"
    return run


def test_an_item_is_done_again_only_when_something_has_changed(copy_text):
    assert (copy_text(), copy_text(), copy_text.calls) == ("first", "first", 1)
    copy_text.source.write_text("second")
    assert (copy_text(), copy_text.calls) == ("second", 2)
    (copy_text.out / "deep/copy.txt").unlink()
    (copy_text.out / "deep/.partial-0.txt").touch()
    assert (copy_text(), copy_text.calls) == ("second", 3)
    assert visible(copy_text.out / "deep") == ["copy.txt"]
    next(copy_text.out.glob(".saccadia/*.jsonl")).write_bytes(b"")  # as after a power cut
    assert (copy_text(), copy_text.calls) == ("second", 4)
    assert (copy_text(overwrite=True), copy_text.calls) == ("second", 5)


def test_other_settings_are_refused_until_asked_and_until_there_is_a_replacement(copy_text):
    copy_text()
    (copy_text.out / "table.csv").touch()
    (copy_text.out / "notes.txt").touch()
    other = {"model": {"size": (1, 3)}}
    with pytest.raises(sc.InputError, match=r"size was \[1, 2\], and is now \[1, 3\].*overwrite="):
        copy_text(other)
    copy_text.source.unlink()
    with pytest.raises(FileNotFoundError):
        copy_text(other, overwrite=True)
    assert visible(copy_text.out) == ["deep", "notes.txt", "table.csv"]
    copy_text.source.write_text("new")
    assert copy_text(other, overwrite=True) == "new"
    assert (copy_text.out / "deep/copy.txt").read_text() == "new"


def test_a_file_that_no_batch_wrote_is_not_replaced(copy_text):
    copy_text.out.mkdir()
    (copy_text.out / "table.csv").write_text("recordings")
    with pytest.raises(sc.InputError, match=r"table\.csv is a table that Saccadia has no record"):
        copy_text()


def test_a_full_disk_stops_the_run_cleanly_and_it_resumes(tmp_path, monkeypatch):
    def run(tag):
        def job(number):
            return WithFiles(tag, {f"{number}.txt": b"file %d" % number})

        return run_batch(job, NUMBERS, out=tmp_path, settings={}, workers=1)

    def write_until_full(path, content, write=Path.write_bytes):
        if content == b"file 3":
            write(path, b"fi")
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        with pytest.raises(OSError, match=r"No space.*3\.txt"):
            run("before")
    assert visible(tmp_path) == ["1.txt", "2.txt"]
    assert [tag for _, tag in run("after").results()] == ["before", "before", "after", "after"]


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_busy_workers_end_with_their_parent(tmp_path, stop):
    script = """
import os, signal, sys, time
from saccadia.workflows.batch import run_batch
signal.signal(signal.SIGINT, signal.default_int_handler)
job = lambda _: (os.write(2, b"busy\\n"), time.sleep(100))
run_batch(job, {"a": 0, "b": 0}, out=sys.argv[1], settings={}, workers=2)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], stderr=subprocess.PIPE
    ) as parent:
        assert parent.stderr.readline() == parent.stderr.readline() == b"busy\n"
        parent.send_signal(getattr(signal, stop))
        parent.communicate(timeout=30)  # workers share this pipe, which ends with the last of them
    assert parent.returncode != 0


def test_an_item_that_never_finishes_costs_only_itself(tmp_path, monkeypatch, caplog):
    def job(number):
        time.sleep(100 * (number == 2))

    caplog.set_level(logging.INFO, "saccadia")
    for name, seconds in ("LEAST_WAIT_S", 1), ("NOTICE_S", 0.7):
        monkeypatch.setattr(workers, name, seconds)
    batch = run_batch(job, NUMBERS, out=tmp_path / "a", settings={}, workers=1)
    assert batch.failures == {"two": "it was not done after 1 s; allow more with `timeout_s`"}
    assert "Still working on two" in caplog.text
    with pytest.raises(sc.InputError, match=r"not done after 0\.1 s"):
        run_batch(job, {"two": 2}, out=tmp_path / "b", settings={}, timeout_s=0.1)


def test_an_item_of_unknown_sources_is_always_done_again(tmp_path):
    calls = []
    for _ in range(2):
        run_batch(calls.append, {"a": 0}, out=tmp_path, settings={}, sources=lambda _: None)
    assert calls == [0, 0]
