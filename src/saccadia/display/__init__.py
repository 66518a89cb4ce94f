"""Pictures, plots, animations and the report."""

from saccadia.display.figures import plot_heatmap, plot_scanpaths
from saccadia.display.style import save_figure
from saccadia.lazy import offer_submodules

__all__ = ["plot_heatmap", "plot_scanpaths", "save_figure"]

offer_submodules(__name__)
