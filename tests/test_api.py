"""The reference is complete and current, and the manual uses only the names near the top."""

import ast
import re
import runpy
from importlib import import_module
from pathlib import Path

import pytest

import saccadia as sc

ROOT = Path(__file__).parents[1]
REFERENCE = runpy.run_path(str(ROOT / "docs/api.py"))
LISTED = [name for names in REFERENCE["SECTIONS"].values() for name in names.split()]
MANUAL = sorted({ROOT / "README.md", *ROOT.glob("docs/**/*.md")} - {ROOT / "docs/architecture.md"})


def test_the_reference_is_current():
    assert sorted(LISTED) == sorted(sc._MODULE_OF)
    assert (ROOT / "docs/api.md").read_text("utf-8") == REFERENCE["page"](), "run docs/api.py"


def test_each_function_explains_each_parameter():
    unexplained = []
    for name in LISTED:
        node, _ = REFERENCE["definition"](name)
        if isinstance(node, ast.FunctionDef):
            assert not node.args.kwarg or name == "load_model", name  # whose options are a model's
            parts = ast.iter_child_nodes(node.args)
            parameters = {each.arg for each in parts if isinstance(each, ast.arg)}
            explained = set(re.findall(r"^    (\w+): ", ast.get_docstring(node), re.M))
            unexplained += [(name, parameter) for parameter in parameters ^ explained]
    assert unexplained == []


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_manual_reaches_no_deeper_than_one_package(page):
    text = page.read_text("utf-8")
    assert not re.findall(r"(?:from|import) saccadia\.\w+\.\S+", text)
    for package, name in re.findall(r"\b(?:sc|saccadia)\.(\w+)\.(\w+)", text):
        path = Path(sc.__file__).parent / package / name
        assert not path.is_dir() and not path.with_suffix(".py").exists(), f"{package}.{name}"


def test_nothing_suggests_installing_by_name():
    by_name = re.compile(r"saccadia\[|install (?:-\S+ )*['\"]?saccadia\b")
    files = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("src/**/*.py")]
    assert [file.name for file in files if by_name.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "path",
    [
        *("analysis.comparison:compare", "analysis.pages:simulate_page", "analysis.regions:Region"),
        *("analysis.compression:compress", "analysis.compression:qp_offsets"),
        "analysis.raj2005.optimum:exhaustive_optimum",
        "analysis.raj2005.statistics:measure_contrast",
        *("data:load_dataset", "data:read_exports", "display.animation:animate_scanpath"),
        *(f"display.pictures:{name}" for name in ("draw_heatmap", "draw_scanpath", "save_picture")),
        *("models.fitted:Architecture", "workflows.batch:run_batch"),
        *("workflows.fit:fit", "workflows.fit:fit_viewer", "workflows.report:write_report"),
        "workflows.foveate:write_quality_map",
        *("workflows.simulate:Simulation", "workflows.simulate:simulate_files"),
    ],
)
def test_the_first_releases_import_paths_still_work(path):
    module, name = path.split(":")
    if module == "workflows.fit":
        pytest.importorskip("torch")
    assert getattr(import_module(f"saccadia.{module}"), name) is getattr(sc, name)
