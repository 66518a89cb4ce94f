import ast
import re
import shlex
from pathlib import Path
from pkgutil import iter_modules

import numpy as np
import pytest
from typer.main import get_command

import saccadia as sc
from saccadia.cli import application, commands
from saccadia.cli.flags import FLAGS

SOURCE = Path(sc.__file__).parent
RELEASED = Path(__file__).parents[1] / "released"


def leaves(command, *words):
    if not hasattr(command, "commands"):
        yield words, command
    for name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, *words, name)


COMMANDS = dict(leaves(get_command(application())))


def test_help_lists_every_command_under_its_job(run):
    text = run("--help").out
    assert re.findall(r"^(\w.*):$", text, re.M) == ["Options", *commands.JOBS]
    listed = re.findall(r"^  ([a-z][a-z-]+)  ", text, re.M)
    assert listed[:2] == ["demo", "simulate"]
    assert set(listed) == {each.name.replace("_", "-") for each in iter_modules(commands.__path__)}


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_each_help_has_an_example_that_parses(words, run):
    example = shlex.split(re.search(r"Example:\n +(.*)", run(*words, "--help").out)[1])
    assert example[: len(words) + 1] == ["saccadia", *words]
    COMMANDS[words].make_context("saccadia", example[len(words) + 1 :])


def test_a_fitted_file_is_described(run):
    text = run("models", RELEASED / "lite.safetensors").out
    for fact in "A classic model", "Saccadia 0.1.0", "Fitted to: study", "duration_scale: 1.40":
        assert fact in text
    assert "does not exist" in run("models", "missing.safetensors").err
    assert "choose from lite" in run("models", "light").err


def test_the_librarys_messages_name_no_option_of_the_command():
    options = {flag for each in COMMANDS.values() for part in each.params for flag in part.opts}
    assert set(FLAGS.values()) - options == {"convert"}
    named = [
        (file.name, flag)
        for file in SOURCE.rglob("*.py")
        if "cli" not in file.relative_to(SOURCE).parts and file.name != "catalogue.py"
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for flag in re.findall(r"--[a-z-]+", re.sub("`saccadia [^`]*`", "", node.value))
        if flag in options
    ]
    assert named == []


def test_one_error_names_the_parameter_in_python_and_the_option_in_the_command(tmp_path, run):
    picture, mine = sc.draw_heatmap(np.zeros((40, 40)), np.ones((4, 4))), tmp_path / "mine.png"
    picture.save(tmp_path / "in.png")
    picture.save(mine)
    with pytest.raises(sc.InputError, match=r"with `overwrite=True`$"):
        sc.save_picture(picture, mine)
    assert "with --overwrite" in run("foveate", tmp_path / "in.png", "--at=1,1", "--out", mine).err
