"""The guide to experiments, run on the real recordings that it names."""

import os
import re
import shlex
from pathlib import Path

GUIDE = (Path(__file__).parents[1] / "docs/guides/experiments.md").read_text("utf-8")


def test_the_examples_give_what_the_guide_says(data, run, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SACCADIA_DATA", str(data))
    names = {}
    for kind, code in re.findall(r"^```(\w+)\n(.*?)^```", GUIDE, re.M | re.S)[1:]:
        if kind == "json":
            Path("ports.json").write_text(code)
        elif kind == "sh":
            assert run(*shlex.split(os.path.expandvars(code.replace("\\\n", "")))[1:]).status == 0
        elif kind == "text":
            assert Path("trials.csv").read_text().startswith(code)
        else:
            exec(code, names)
            assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.M)
    assert Path("centre.pdf").read_bytes().startswith(b"%PDF")
