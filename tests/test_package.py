import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pytest

import saccadia as sc
from saccadia.errors import check_count, check_flag, check_number

SOURCE = Path(sc.__file__).parent
LAYERS = "vision", "metrics", "data", "models", "analysis", "display", "workflows", "cli"
PUBLIC = {
    *("Architecture", "Comparison", "Dataset", "Display"),
    *("Encoding", "InputError", "InputWarning", "LinearImage"),
    *("Model", "Region", "Scanpath", "Screen"),
    *("Simulation", "Viewing", "animate_scanpath", "calibrate"),
    *("camera_ppd", "check_model", "compare", "compress"),
    *("compress_clip", "crop_box", "crop_file", "draw_heatmap"),
    *("draw_scanpath", "evaluate", "evaluate_clips", "exhaustive_optimum"),
    *("export_onnx", "failures", "findings", "fit"),
    *("fit_viewer", "foveate", "learn_filters", "load_dataset"),
    *("load_model", "measure_contrast", "measure_regions", "plot_heatmap"),
    *("plot_scanpaths", "plot_scores", "plot_time_course", "qp_offsets", "read_exports"),
    *("read_fixations", "read_image", "read_regions", "report_clips"),
    *("run_batch", "save_figure", "save_picture", "serving"),
    *("simulate_clip", "simulate_files", "simulate_page", "site_entropy_rate"),
    *("video_heatmaps", "write_fixations", "write_measures", "write_quality_map"),
    *("write_report",),
    *LAYERS[:-1],
}


def imports():
    """The modules that each module imports: at its top, in a function or only for its types."""
    files = {
        ".".join(file.relative_to(SOURCE.parent).with_suffix("").parts): file
        for file in SOURCE.rglob("*.py")
    }
    files = {name.removesuffix(".__init__"): file for name, file in files.items()}
    del files["saccadia"], files["saccadia.__main__"]  # these two stand above every layer
    return {name: set(imported(file, files)) & files.keys() for name, file in files.items()}


def imported(file, modules):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def depth(module):
    """0 for the shared types, then one more for each layer."""
    layer = module.split(".")[1]
    return LAYERS.index(layer) + 1 if layer in LAYERS else 0


def test_the_public_names():
    assert set(sc.__all__) == set(dir(sc)) <= PUBLIC == {*sc._MODULE_OF, *sc._PACKAGES}
    assert all(getattr(sc, name).__name__.endswith(name) for name in sc.__all__)
    with pytest.raises(AttributeError, match="no attribute 'simulate'"):
        _ = sc.simulate


def test_type_checkers_see_the_same_names():
    declared = re.findall(r"from (\S+) import (\w+) as \2\n", Path(sc.__file__).read_text("utf-8"))
    assert {name for _, name in declared} == PUBLIC
    for module, name in declared:
        assert name not in sc.__all__ or getattr(sc, name) is getattr(sys.modules[module], name)


def test_modules_are_attributes_and_load_only_when_reached():
    code = (
        "import sys, saccadia as sc; sc.analysis.raj2005; assert 'numpy' not in sys.modules; "
        "assert sc.analysis.pages.simulate_page is sc.simulate_page; sc.lattice.Lattice; "
        "assert not hasattr(sc.analysis, 'nothing') and not hasattr(sc, '__main__')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_name_whose_extra_is_missing_is_left_out_of_import_star(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "calibrate" in sc.__all__
    assert "fit" not in sc.__all__


def test_imports_point_only_upward_and_form_no_circle():
    graph = imports()
    assert [(a, b) for a, needs in graph.items() for b in needs if depth(b) > depth(a)] == []
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)


def test_an_upgrade_recompiles_a_kernel_whose_own_file_is_unchanged(tmp_path):
    (tmp_path / "outer.py").write_text(
        "from inner import answer\nfrom saccadia.compiled import kernel\n"
        "@kernel\ndef ask():\n    return answer()\n"
    )
    for version in 1, 2:
        (tmp_path / "inner.py").write_text(
            f"from saccadia.compiled import inline\n@inline\ndef answer():\n    return {version}\n"
        )
        code = f"import saccadia; saccadia.__version__ = '{version}.0'; import outer; "
        command = [sys.executable, "-B", "-c", code + "print(outer.ask())"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == version


@pytest.mark.parametrize("check", [check_count, check_number])
@pytest.mark.parametrize("value", [True, np.True_, "3", None, float("nan")])
def test_only_numbers_are_numbers(check, value):
    with pytest.raises(sc.InputError, match="viewers must be"):
        check("viewers", value)
    assert check("viewers", np.int8(3)) == 3


def test_text_is_not_a_flag():
    with pytest.raises(sc.InputError, match="true or false, not 'False'"):
        check_flag("signed", "False")
