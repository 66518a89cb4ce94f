"""The look of every plot. Figures are plain objects: no pyplot and no global state."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from saccadia.errors import check_choice
from saccadia.files import FilePath, atomic, claim

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
DOTS_PER_INCH = 150


def new_figure(
    rows: int = 1, columns: int = 1, *, panel_inches: tuple[float, float] = (4.2, 3.2), **grid: Any
) -> tuple["Figure", Any]:
    """A figure and its axes, as `Figure.subplots` returns them for the options in `grid`."""
    from matplotlib.figure import Figure

    size = columns * panel_inches[0], rows * panel_inches[1]
    figure = Figure(figsize=size, dpi=DOTS_PER_INCH, layout="constrained")
    axes = figure.subplots(rows, columns, **grid)
    for panel in figure.axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plain(text: str) -> str:
    """A user's text as a label that Matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def save_figure(figure: "Figure", path: FilePath, *, overwrite: bool = False) -> None:
    """Write a figure whole or not at all.

    In PDF and SVG, text stays text that can be edited, and pictures have 300 dots per inch.

    Args:
        figure: A Matplotlib figure.
        path: The file, whose suffix gives the format.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    from matplotlib import rc_context

    kind = Path(path).suffix[1:].lower()
    check_choice("figure format", kind, figure.canvas.get_supported_filetypes())
    is_vector = kind in ("pdf", "svg")
    options: dict[str, Any] = {"dpi": 300, "bbox_inches": "tight"} if is_vector else {}
    fonts: Any = {"pdf.fonttype": 42, "svg.fonttype": "none"}  # journals refuse the default Type 3
    with claim(path, overwrite=overwrite), atomic(path) as partial, rc_context(fonts):
        figure.savefig(partial, **options)
