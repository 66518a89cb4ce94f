"""Batches on a real Dask cluster: a scheduler and workers in processes of their own."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec

import pytest
from PIL import Image

from saccadia import InputError
from saccadia.workflows.batch import cluster, run_batch

pytestmark = pytest.mark.skipif(not find_spec("distributed"), reason="needs the extra `cluster`")
LOOPBACK_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """The address of a cluster with two workers, which Dask restarts when they die."""
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    environment = os.environ | {
        "DASK_TEMPORARY_DIRECTORY": str(folder),
        "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0",  # so that innocent items are blamed
    }
    with ExitStack() as processes:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, *LOOPBACK_ONLY]
            process = subprocess.Popen(command, env=environment, cwd=folder)
            processes.enter_context(process)
            processes.callback(process.terminate)
            return process

        process = start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert process.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        start("worker", address, "--nworkers", "2", "--nthreads", "1")
        yield address


def test_a_cluster_writes_the_same_files_as_this_machine(
    scheduler, run, tmp_path, photo, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # relative paths must reach workers that run elsewhere
    (tmp_path / "in").mkdir()
    for number in range(4):
        Image.fromarray(photo[100:220, 100 * number :][:, :160]).save(f"in/{number}.png")
    (tmp_path / "in/bad.png").write_text("not an image")
    common = "simulate", "in", "--model", "wang2011", "--ppd", 20, "--viewers", 2, "--out"
    there, here = run(*common, "there", "--scheduler", scheduler), run(*common, "here")
    assert there.status == here.status == 1
    assert "Failed bad.png" in there.err
    written = {path.name: path.read_bytes() for path in tmp_path.glob("there/[!.]*")}
    assert len(written) == 10
    assert written == {path.name: path.read_bytes() for path in tmp_path.glob("here/[!.]*")}


def test_workers_killed_part_way_lose_nothing_but_an_item_that_always_kills(scheduler, tmp_path):
    def job(number):
        from saccadia.compiled import thread_count

        if number == 15 or (number == 6 and not (tmp_path / "died").exists()):
            (tmp_path / ("died" if number == 6 else "other")).touch()
            os.kill(os.getppid(), 9)  # Dask's worker
            time.sleep(100)
        return [number**2, thread_count()]

    items = {str(number): number for number in range(20)}
    batch = run_batch(job, items, out=tmp_path, settings={}, scheduler=scheduler)
    assert (tmp_path / "died").exists()
    assert dict(batch.results()) == {name: [n**2, 1] for name, n in items.items() if n != 15}
    assert list(batch.failures) == ["15"]


def test_a_cluster_with_another_version_is_refused(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.0.1")
    with pytest.raises(InputError, match=r"it has version .*need Saccadia 0\.0\.1"):
        run_batch(str, {"a": 0}, out=tmp_path, settings={}, scheduler=scheduler)


def test_an_absent_scheduler_gets_a_short_message(run, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as held:  # a port of our own on which nothing listens
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        outcome = run("simulate", "a.png", "--scheduler", address, "--out", tmp_path / "out")
    assert outcome.status == 1
    assert outcome.err.startswith(f"Error: no Dask scheduler answers at {address}")
    assert not (tmp_path / "out").exists()


def test_a_hung_item_is_stopped_and_the_workers_are_left_as_they_were(scheduler, tmp_path):
    from distributed import Client

    def state():
        import psutil

        threads = {name: value for name, value in os.environ.items() if "THREADS" in name}
        return threads, len(psutil.Process().children())

    with Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2)
        before = {name: (threads, 0) for name, (threads, _) in client.run(state).items()}
        assert not any("POLARS_MAX_THREADS" in threads for threads, _ in before.values())
        items = {"quick": 0, "hung": 100}
        batch = run_batch(
            time.sleep, items, out=tmp_path, settings={}, scheduler=scheduler, timeout_s=0.5
        )
        assert batch.done == ["quick"] and "not done after" in batch.failures["hung"]
        deadline = time.monotonic() + 20
        while (after := client.run(state)) != before and time.monotonic() < deadline:
            time.sleep(0.1)
        assert after == before


def test_a_run_whose_workers_have_all_gone_says_so_and_ends(tmp_path, monkeypatch, caplog):
    from distributed import LocalCluster

    monkeypatch.setattr(cluster, "RECOUNT_SECONDS", 0.1)
    monkeypatch.setattr(cluster, "DESERTED_SECONDS", 0.5)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    options |= {"n_workers": 1, "threads_per_worker": 1, "local_directory": tmp_path}
    with LocalCluster(**options) as own:

        def items():
            yield "first", 0
            own.scale(0)
            yield "second", 100

        with pytest.raises(ConnectionError, match="no workers left; start them with: dask worker"):
            list(cluster.run_on_cluster(time.sleep, items(), own.scheduler_address, None))
    assert "No workers are left" in caplog.text
