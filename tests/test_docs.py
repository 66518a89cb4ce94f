import re
import runpy
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image
from typer.main import get_command

from saccadia import limits
from saccadia.cli import application

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
NEEDS_TORCH = re.compile(r"\btorch\b|workflows\.fit\b")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines(text):
    """The words after `saccadia` in shell blocks and in inline code."""
    shell = "\n".join(code for kind, code in BLOCK.findall(text) if kind in ("sh", "bash", ""))
    lines = re.findall(r"(?:^|/|&& )saccadia ([^|&;>\n]*)", shell.replace("\\\n", " "), re.M)
    lines += re.findall(r"`saccadia ([^`]*)`", BLOCK.sub("", text))
    return [shlex.split(line, comments=True) for line in lines]


@each_page
def test_examples_run(page, photo, tmp_path, monkeypatch):
    """A page's `python` blocks run in order. One that needs more than these files is `py`."""
    picture = Image.fromarray(photo)
    picture.save(tmp_path / "photo.jpg")
    picture.save(tmp_path / "a.png", compress_level=1)
    picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "b.png", compress_level=1)
    blocks = [code for kind, code in BLOCK.findall(page.read_text("utf-8")) if kind == "python"]
    runnable = [code for code in blocks if find_spec("torch") or not NEEDS_TORCH.search(code)]
    (tmp_path / "example.py").write_text("\n".join(runnable), "utf-8")
    monkeypatch.chdir(tmp_path)
    runpy.run_path("example.py", run_name="__main__")


@each_page
def test_links_resolve(page):
    for link in re.findall(r"\]\(([^):]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_commands_and_their_options_exist(page):
    root = get_command(application())
    for words in command_lines(page.read_text("utf-8")):
        command, rest = root, list(words)
        while hasattr(command, "commands") and rest and not rest[0].startswith("-"):
            assert rest[0] in command.commands, words
            command = command.commands[rest.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        used = {word.partition("=")[0] for word in rest if word.startswith("--")}
        assert used <= {*known, "--help"}, words


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_each_limit_is_stated(name):
    lines = (ROOT / "docs/limits.md").read_text("utf-8").splitlines()
    (row,) = (line for line in lines if f"`{name}`" in line)
    limit = getattr(limits, name)
    for value in limit.values() if isinstance(limit, dict) else [limit]:
        assert f"{value:,}" in re.findall(r"\d[\d,]*\d", row)


def test_the_readme_lists_every_page():
    manual = (ROOT / "README.md").read_text("utf-8").partition("## Manual")[2]
    pages = [page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"({page})" not in manual] == []
