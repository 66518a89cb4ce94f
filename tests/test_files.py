"""The one rule for output, and the lock on a folder."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccadia import InputError
from saccadia.files import claim, claim_folder, discard, write_bytes


def write(path, content, *, overwrite=False, **terms):
    with claim(path, overwrite=overwrite, **terms):
        write_bytes(path, content)


@given(st.lists(st.sampled_from(["ours", "forced", "theirs", "discard"]), max_size=8))
def test_the_users_content_is_replaced_only_on_request(tmp_path_factory, steps):
    path, is_theirs = tmp_path_factory.mktemp("rule") / "file", False
    for number, step in enumerate(steps):
        content, before = b"%d" % number, path.exists() and path.read_bytes()
        if step == "theirs":
            path.write_bytes(content)
            is_theirs = True
        elif step == "discard":
            discard(path)
            assert path.exists() == is_theirs
        elif step == "ours" and is_theirs:
            with pytest.raises(InputError, match="overwrite=True"):
                write(path, content)
            assert path.read_bytes() == before
        else:
            write(path, content, overwrite=step == "forced")
            assert path.read_bytes() == content
            is_theirs = False


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    with claim(path := tmp_path / "a.csv", overwrite=False):
        path.write_text("image,subject,x,y\n")
        with pytest.raises(InputError, match="is a fixation table that Saccadia has no record"):
            write_bytes(path, b"ours")
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_stays_ours_in_a_moved_folder_and_after_an_interrupted_write(tmp_path, monkeypatch):
    write(tmp_path / "old/file", b"first")
    path = (tmp_path / "old").rename(tmp_path / "new") / "file"

    def interrupt(partial, target, replace=Path.replace):
        if target == path:
            raise KeyboardInterrupt
        return replace(partial, target)

    for _ in range(2):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Path, "replace", interrupt)
            write(path, b"second" * (1 + _))
    write(path, b"third")
    assert path.read_bytes() == b"third"


def test_an_output_replaces_no_input_or_folder_even_on_request(tmp_path):
    (given := tmp_path / "given").write_text("input")
    (link := tmp_path / "link").hardlink_to(given)
    for output, cause in (link, "is an input"), (tmp_path, "a folder"), (given / "x", "is a file"):
        with pytest.raises(InputError, match=cause):
            write(output, b"", overwrite=True, inputs=[None, tmp_path / "missing", given])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_nor_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a device or a pipe"):
        write(tmp_path / "pipe", b"", overwrite=True)


def test_a_folder_is_locked_until_its_run_is_killed(tmp_path, run):
    script = """
import sys
from saccadia.files import claim_folder
with claim_folder(sys.argv[1], [], overwrite=False):
    print(flush=True)
    input()
"""
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as other:
        other.stdout.readline()
        for option in [], ["--overwrite"]:
            outcome = run("simulate", "a.png", "--model", "center", "--out", tmp_path, *option)
            assert outcome.status == 1 and "another run is writing in" in outcome.err
        other.kill()
    with claim_folder(tmp_path, [], overwrite=False) as folder:
        assert folder == tmp_path
