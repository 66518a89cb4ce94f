import numpy as np
import pytest
from matplotlib.figure import Figure
from toy_models import page

import saccadia as sc
from saccadia.display import plot_heatmap, plot_scanpaths, save_figure

IMAGE = page(200, 100)
PATH = sc.Scanpath([10, 150, 60], [20, 80, 50], [100, 400, 200])


@pytest.fixture
def ax():
    return Figure().subplots()


def colour_at(ax, x, y):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    (canvas := FigureCanvasAgg(ax.figure)).draw()
    column, row = ax.transData.transform((x, y)).astype(int)
    return np.asarray(canvas.buffer_rgba())[-row, column, :3].tolist()


def test_a_scanpath_lies_in_the_images_pixels_with_areas_for_durations(ax):
    assert plot_scanpaths(PATH, IMAGE, ax=ax, color="time") is ax
    discs = ax.collections[-1]
    assert (ax.get_xlim(), ax.get_ylim()) == ((0, 200), (100, 0))
    assert np.array_equal(discs.get_offsets(), PATH.xy)
    assert (discs.get_sizes() / discs.get_sizes()[0]).tolist() == pytest.approx([1, 4, 2])
    assert discs.get_array().tolist() == [0, 160, 620]
    assert [text.get_text() for text in ax.texts] == ["1", "2", "3"]
    assert ax.figure.axes[1].get_ylabel() == "Time, ms"


def test_groups_of_scanpaths_share_axes_and_a_legend(ax):
    plot_scanpaths({"a": PATH, "b": PATH[:2]}, IMAGE, ax=ax, color="red", label="experts")
    plot_scanpaths([PATH, PATH], ax=ax, color="blue", label="novices")
    assert ax.get_legend_handles_labels()[1] == ["experts", "novices"]
    assert ax.get_ylim() == (100, 0) and ax.figure.axes == [ax] and not ax.texts


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_grid_spans_the_image_and_leaves_it_clear_where_there_is_no_attention(ax, is_shown):
    heat = np.zeros((4, 4))
    heat[0, 3] = 0.3
    if is_shown:
        plot_scanpaths(PATH[:1], IMAGE, ax=ax, colorbar=False)
    plot_heatmap(heat, None if is_shown else IMAGE, ax=ax, cmap="Reds")
    assert ax.images[-1].get_clim() == (0, 16)
    assert colour_at(ax, 25, 87) == [255] * 3 and colour_at(ax, 175, 12)[1] < 100


def test_figures_are_saved_as_vectors_with_real_text(ax, tmp_path):
    plot_heatmap(np.eye(3), ax=ax)
    for suffix in "pdf", "svg":
        save_figure(ax.figure, tmp_path / f"figure.{suffix}")
    assert "Density, × uniform</text>" in (tmp_path / "figure.svg").read_text("utf-8")
    assert b"/Type3" not in (tmp_path / "figure.pdf").read_bytes()
    with pytest.raises(sc.InputError, match="unknown figure format 'docx'"):
        save_figure(ax.figure, tmp_path / "figure.docx")


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: plot_scanpaths([]), "paths must"),
        (lambda: plot_scanpaths(PATH, color="speed"), "color must"),
        (lambda: plot_scanpaths(sc.Scanpath([1, 2], [1, 2]), color="time"), "needs onsets"),
        (lambda: plot_heatmap([[-1.0]]), "not negative"),
        (lambda: plot_heatmap([[1.0]], vmax=0), "vmax must"),
    ],
)
def test_mistakes_name_the_parameter(draw, cause):
    with pytest.raises(sc.InputError, match=cause):
        draw()
