"""Makes docs/api.md from the docstrings: `python docs/api.py`. It needs none of the extras."""

import ast
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import saccadia as sc

SECTIONS = {
    "Predict gaze": "load_model Model Viewing Scanpath simulate_page Simulation simulate_files "
    "check_model run_batch",
    "Images and geometry": "read_image LinearImage Screen camera_ppd",
    "Pictures and plots": "draw_heatmap draw_scanpath save_picture animate_scanpath plot_heatmap "
    "plot_scanpaths plot_scores plot_time_course save_figure",
    "Compare designs": "compare Comparison findings failures write_report Region read_regions "
    "serving",
    "Recordings": "load_dataset Dataset read_fixations write_fixations read_exports Display "
    "measure_regions write_measures",
    "Score and fit": "evaluate calibrate fit fit_viewer Architecture export_onnx",
    "Foveate, compress and crop": "foveate compress qp_offsets write_quality_map crop_box "
    "crop_file",
    "Video": "video_heatmaps simulate_clip report_clips evaluate_clips compress_clip Encoding",
    "The two papers": "site_entropy_rate learn_filters measure_contrast exhaustive_optimum",
    "Errors": "InputError InputWarning",
}
OPENING = """# API reference

After `import saccadia as sc`, every name on this page is `sc.NAME`. The metrics are in `sc.metrics`
and have [a page of their own](metrics.md). [Conventions](conventions.md) explains positions, units
and the rule for output files. `python docs/api.py` makes this page from the docstrings.
"""
Definition = ast.FunctionDef | ast.ClassDef


def definition(name: str, module: str = "saccadia") -> tuple[Definition, str]:
    """The source of a public name, and the module that it is written in."""
    path = Path(sc.__file__).parents[1].joinpath(*module.split("."))
    source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, Definition) and node.name == name and not node.col_offset:
            return node, module
        if isinstance(node, ast.ImportFrom) and name in (alias.name for alias in node.names):
            return definition(name, node.module)
    raise LookupError(name)


def _parameters(node: Definition, module: str) -> Iterator[str]:
    """Each parameter of a function or a dataclass, with its default's value."""

    def written(name: str, default: ast.expr | None) -> str:
        if isinstance(default, ast.Name):
            value = getattr(import_module(module), default.id)
            default = ast.Constant(value) if isinstance(value, int | float | str) else default
        return f"{name}={ast.unparse(default)}" if default else name

    if isinstance(node, ast.ClassDef):
        if own := [each for each in node.body if getattr(each, "name", "") == "__init__"]:
            yield from _parameters(own[0], module)
        else:
            fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
            yield from ["*"] * any("kw_only" in ast.unparse(each) for each in node.decorator_list)
            yield from (written(field.target.id, field.value) for field in fields)
        return
    args = node.args
    names = [each.arg for each in args.posonlyargs + args.args if each.arg not in ("self", "cls")]
    yield from map(written, names, [None] * (len(names) - len(args.defaults)) + args.defaults)
    yield from ["*"] * bool(args.kwonlyargs)
    yield from map(written, (each.arg for each in args.kwonlyargs), args.kw_defaults)
    yield from [f"**{args.kwarg.arg}"] if args.kwarg else []


def _signature(name: str, node: Definition, module: str) -> str:
    returns = ast.unparse(getattr(node, "returns", None) or ast.Constant(None)).strip("'")
    lines = [f"{name}("]
    for parameter in _parameters(node, module):
        lines += ["    "] * (len(lines[-1]) + len(parameter) > 88)
        lines[-1] += f"{parameter}, "
    call = "\n".join(map(str.rstrip, lines)).removesuffix(",") + ")"
    return f"```text\n{call}{f' -> {returns}' * (returns != 'None')}\n```"


def _paragraphs(node: Definition) -> Iterator[str]:
    """The docstring, with its parameters as a table and its examples as code."""
    for paragraph in (ast.get_docstring(node) or "").split("\n\n"):
        heading, _, body = paragraph.partition("\n")
        if heading == "Args:":
            rows = re.findall(r"^    (\w+): (.*(?:\n        .*)*)", body, re.M)
            table = [f"| `{name}` | {' '.join(text.split())} |" for name, text in rows]
            yield "\n".join(["| Parameter | Meaning |", "|---|---|", *table])
        elif heading == "Returns:":
            yield f"**Returns:** {' '.join(body.split())}"
        else:
            yield f"```pycon\n{paragraph}\n```" if heading.startswith(">>>") else paragraph


def _entry(name: str) -> Iterator[str]:
    node, module = definition(name)
    yield f"### `{name}`"
    if isinstance(node, ast.FunctionDef) or "Args:" in ast.get_docstring(node):
        yield _signature(f"sc.{name}", node, module)
    yield from _paragraphs(node)
    members = [each for each in node.body if isinstance(each, ast.FunctionDef)]
    brief, full = [], []
    for member in members if isinstance(node, ast.ClassDef) else []:
        text = ast.get_docstring(member)
        if text and "Args:" in text:
            label = f"{name}.{member.name}"
            full += [f"#### `{label}`", _signature(label, member, module), *_paragraphs(member)]
        elif text and not member.name.startswith("_"):
            is_value = any("property" in ast.unparse(each) for each in member.decorator_list)
            call = "" if is_value else f"({', '.join(_parameters(member, module))})"
            prose = " ".join(text.partition(">>>")[0].split())
            brief.append(f"- `{member.name}{call}`: {prose}")
    yield from ["\n".join(brief)] * bool(brief) + full


def page() -> str:
    """The whole reference."""
    index, entries = ["| Job | Names |", "|---|---|"], []
    for job, names in SECTIONS.items():
        links = ", ".join(f"[`{name}`](#{name.lower()})" for name in names.split())
        index.append(f"| {job} | {links} |")
        entries += [f"## {job}", *(part for name in names.split() for part in _entry(name))]
    return "\n\n".join([OPENING.strip(), "\n".join(index), *entries]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
