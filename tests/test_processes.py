"""The library under threads, forked and spawned workers, and a read-only installation."""

import multiprocessing.dummy
import os
import shutil
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha1
from pathlib import Path

import exercise
import pytest
from exercise import NAMES, digest
from PIL import Image

import saccadia as sc
from saccadia.compiled import in_threads
from saccadia.workflows.simulate import simulate_files

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
PACKAGE = Path(sc.__file__).parent
METHODS = [way for way in ("fork", "spawn") if way in multiprocessing.get_all_start_methods()]


@pytest.fixture(scope="module")
def expected():
    return [digest(name) for name in NAMES]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert outcome.returncode == 0, outcome.stderr
    return outcome


def test_threads_can_share_a_model(expected):
    with ThreadPoolExecutor(4) as pool:
        for name, wanted in zip(NAMES, expected, strict=True):
            subject = name if name == "foveate" else sc.load_model(name)
            assert list(pool.map(digest, [subject] * 4)) == [wanted] * 4, name


@pytest.mark.parametrize("method", METHODS)
def test_workers_agree_with_a_parent_that_has_already_computed(expected, method):
    subjects = [name if name == "foveate" else sc.load_model(name) for name in NAMES]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(digest, subjects).get(timeout=300) == expected


@pytest.mark.parametrize("method", METHODS)
def test_workers_can_write_results_after_their_parent_has(method, tmp_path):
    Image.new("RGB", (40, 30)).save(tmp_path / "a.png")
    write = partial(simulate_files, sc.load_model("center"), tmp_path / "a.png", pictures=False)
    write(tmp_path / "here")
    with multiprocessing.get_context(method).Pool(1) as pool:
        pool.apply_async(write, [tmp_path / "there"]).get(timeout=120)
    here, there = (path.read_text() for path in tmp_path.glob("*/fixations.csv"))
    assert here == there


@pytest.mark.parametrize("method", ["threads", *METHODS])
def test_the_deep_model_runs_in_threads_and_workers(method, monkeypatch):
    hub = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(hub, "HF_HUB_OFFLINE", True)
    try:
        model = sc.load_model("deep")
    except sc.InputError as error:
        pytest.skip(f"needs the extra `deep` and its backbone on disk: {error}")
    wanted = digest(model)
    context = multiprocessing.dummy if method == "threads" else multiprocessing.get_context(method)
    count = 2 if method == "threads" else 1
    with context.Pool(count) as pool:
        assert pool.map_async(digest, [model] * count).get(timeout=120) == [wanted] * count


def test_slices_cover_the_range_once_when_nested_and_errors_reach_the_caller(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "5")
    cells = []

    def rows(top, bottom):
        for row in range(top, bottom):
            in_threads(lambda a, b, row=row: cells.extend(range(9 * row + a, 9 * row + b)), 9)

    in_threads(rows, 7)
    assert sorted(cells) == list(range(63))
    with pytest.raises(ZeroDivisionError):
        in_threads(lambda start, stop: 1 / (7 - stop), 7)


def test_finished_work_is_let_go_while_the_helpers_are_busy(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")

    def outer(start, stop):
        inner = partial(max)
        alive = weakref.ref(inner)
        in_threads(inner, 2)
        del inner
        assert alive() is None

    in_threads(outer, 2)


def test_a_thread_may_outlive_the_main_thread():
    script = """
import threading
from saccadia.compiled import in_threads
def late():
    threading.main_thread().join()
    in_threads(lambda start, stop: print("x" * (stop - start), end=""), 8)
threading.Thread(target=late).start()
"""
    assert python("-c", script).stdout == "x" * 8


@pytest.fixture
def read_only(tmp_path):
    """The environment of a copy of the package in which not even root can cache anything."""
    copy = tmp_path / "site/saccadia"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for module in copy.rglob("__init__.py"):
        module.with_name("__pycache__").touch()  # a file stands where the folder would be made
    before = sorted(copy.rglob("*"))
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    yield environment | {"PYTHONPATH": str(copy.parent), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert sorted(copy.rglob("*")) == before


def test_every_model_runs_from_a_read_only_installation(expected, read_only, tmp_path):
    # To save compiling everything again, the user's cache starts with what is compiled here.
    for cache in PACKAGE.rglob("__pycache__"):
        folder = tmp_path / "site/saccadia" / cache.parent.relative_to(PACKAGE)
        name = f"{folder.name}_{sha1(bytes(folder)).hexdigest()}"
        shutil.copytree(cache, tmp_path / "cache/numba" / name)
    location, *digests = python(exercise.__file__, *NAMES, env=read_only).stdout.splitlines()
    assert Path(location).is_relative_to(tmp_path)
    assert digests == expected


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache by a Linux variable")
def test_only_the_first_run_says_that_it_is_compiling(read_only, tmp_path):
    def notices():
        script = """
import logging, numpy
from saccadia.metrics.map_kernels import survey
logging.basicConfig(level="INFO")
survey(numpy.zeros(9), 1.0)
"""
        return python("-c", script, env=read_only, cwd=tmp_path).stderr

    (tmp_path / "cache").touch()  # so that there is nowhere at all to keep compiled code
    assert "set NUMBA_CACHE_DIR" in notices()
    (tmp_path / "cache").unlink()
    assert notices().count("Compiling for this machine; later runs start faster") == 1
    assert notices() == ""


def modules_after(*arguments, cwd=None):
    script = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
def watch(event, details):
    if event == "subprocess.Popen" and details[0] == sys.executable:
        print("a-worker")
sys.addaudithook(watch)
from saccadia.cli import main
main()
"""
    return set(python("-c", script, *arguments, cwd=cwd).stdout.split())


@pytest.mark.parametrize("arguments", [["--help"], ["simulate", "--help"]])
def test_help_imports_nothing_heavy(arguments):
    assert not modules_after(*arguments) & {"matplotlib", "numba", "numpy", "polars", "torch"}


def test_simulating_one_image_imports_only_what_it_needs(tmp_path, photo):
    Image.fromarray(photo).save(tmp_path / "photo.jpg")
    loaded = modules_after("simulate", "photo.jpg", "--viewers", 1, cwd=tmp_path)
    assert "numba" in loaded
    assert not loaded & {"a-worker", "dask", "joblib", "matplotlib", "sklearn", "torch"}


@pytest.mark.skipif(sys.platform != "linux", reason="tells a used Polars by its threads")
def test_tables_in_a_forked_worker_work_or_fail_at_once(tmp_path):
    script = """
import multiprocessing, saccadia as sc, saccadia.data
from literal.outside_models import write_dataset
from pathlib import Path
write_dataset(Path(), images=1)
calls = [(sc.data.read_fixations, "fixations.csv"), (sc.data.load_dataset, ".")]
for _ in "before", "after":
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for function, *arguments in calls:
            try:
                pool.apply_async(function, arguments).get(20)
                print("worked")
            except sc.InputError as error:
                print("spawn" in str(error))
    table = sc.data.read_fixations("fixations.csv")
    calls += [(sc.evaluate, ".", []), (sc.data.to_table, {})]
"""
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    outcome = python("-c", script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    assert outcome.stdout.split() == ["worked"] * 2 + ["True"] * 4
