import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import saccadia as sc
from saccadia.display import raster
from saccadia.display.pictures import draw_heatmap, draw_scanpath, heat_colours, save_picture
from saccadia.display.style import new_figure, plain, save_figure

sides = st.integers(1, 70)
places = st.floats(-40, 80)


def flat(value, width=400, height=300):
    return np.full((height, width, 3), value, np.uint8)


@given(*4 * [st.integers(-200, 400)], st.floats(1, 12))
def test_a_line_covers_what_is_near_it_and_nothing_else(x0, y0, x1, y1, width):
    picture = Image.new("RGB", (300, 200))
    raster.line(picture, (x0, y0), (x1, y1), width, (255, 255, 255))
    y, x = np.mgrid[:200, :300] + 0.5
    step = complex(x1 - x0, y1 - y0)
    turned = ((x - x0) + 1j * (y - y0)) * np.exp(-1j * np.angle(step))
    along, off = np.abs(turned.real - abs(step) / 2) - abs(step) / 2, abs(turned.imag) - width / 2
    drawn = np.asarray(picture)[..., 0]
    assert (drawn[(along < -1) & (off < -1)] > 240).all()
    assert not drawn[(along > 2) | (off > 1.2)].any()


def test_heat_colours_follow_inferno():
    from matplotlib import colormaps

    levels = np.linspace(0, 1, 256)
    assert np.abs(heat_colours(levels) - 255 * colormaps["inferno"](levels)[:, :3]).mean() < 1.5


def bump(column, row):
    y, x = np.mgrid[:30, :40]
    return np.exp(-((x - column) ** 2 + (y - row) ** 2) / 4)


def test_a_heatmap_marks_its_peak_and_leaves_the_design_its_colours():
    drawn = np.asarray(draw_heatmap(flat((0, 90, 200)), bump(30, 7)), int)
    rows, columns = np.nonzero(drawn[..., 0] > 150)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((305, 75), abs=1)
    assert (drawn[150:] == (0, 90, 200)).all()


def test_a_heatmap_is_smooth_across_cells_and_bands():
    drawn = np.asarray(draw_heatmap(flat(255, 2000, 1500), bump(20, 15) + 0.2), int)
    assert max(np.abs(np.diff(drawn, axis=axis)).max() for axis in (0, 1)) <= 5


def test_one_strong_spot_does_not_hide_the_others():
    weak = [(column, row) for column in range(4, 40, 6) for row in (18, 25)]
    heat = 20 * bump(20, 6) + sum(bump(*place) for place in weak)
    drawn = np.asarray(draw_heatmap(flat(255), heat))
    assert all(drawn[10 * row + 5, 10 * column + 5, 1] < 160 for column, row in weak)


def test_a_shared_peak_gives_a_shared_scale():
    weak, strong = [[1.0, 1.0, 1.0, 0.0]], [[1.0, 1.0, 1.0, 4.0]]
    colours = [draw_heatmap(flat(90), heat, peak=4).getpixel((0, 0)) for heat in (weak, strong)]
    assert colours[0] == colours[1] != draw_heatmap(flat(90), weak).getpixel((0, 0))


@pytest.mark.parametrize("heat", [[[np.nan]], [[-1.0]], [[np.inf]], [1.0], np.zeros((0, 3))])
def test_a_bad_heatmap_is_refused(heat):
    with pytest.raises(sc.InputError, match="2-D array of finite values"):
        draw_heatmap(flat(0), heat)


@pytest.mark.parametrize("background", [0, 255])
def test_a_scanpath_shows_on_any_background_and_leaves_the_rest(background):
    drawn = np.asarray(draw_scanpath(flat(background), sc.Scanpath([50, 350], [100, 100])), int)
    change = np.abs(drawn - background).max(axis=2)
    assert all(change[95:105, x].max() > 100 for x in (50, 200, 350))
    assert not change[120:].any()


def test_repeated_fixations_in_a_corner_each_keep_a_visible_disc():
    drawn = np.asarray(draw_scanpath(flat(255, 800, 600), sc.Scanpath([0] * 4, [0] * 4)))
    for colour in np.rint(heat_colours(np.linspace(0.9, 0.3, 4))):
        assert (np.abs(drawn - colour).max(axis=2) <= 1).sum() > 500


@given(sides, sides, st.lists(st.tuples(places | st.just(1e12), places), max_size=4))
def test_pictures_keep_any_size_and_leave_the_image_alone(width, height, points):
    image = flat(77, width, height)
    path = sc.Scanpath(*np.reshape(points, (-1, 2)).T)
    assert draw_scanpath(image, path).size == (width, height)
    assert draw_heatmap(image, np.zeros((3, 90))).size == (width, height)
    assert (image == 77).all()


def test_every_kind_of_array_draws_alike(photo):
    path = sc.Scanpath([100, 300], [100, 200], [200, 400])
    expected = draw_scanpath(photo, path)
    for image in photo / 255, photo.astype(np.uint16) * 257, np.asfortranarray(photo):
        assert draw_scanpath(image, path) == expected


def test_pictures_are_saved_by_their_suffix(tmp_path, photo):
    for name, kind in ("a.PNG", "PNG"), ("b.jpg", "JPEG"), ("c.webp", "WEBP"):
        save_picture(Image.fromarray(photo), tmp_path / name)
        with Image.open(tmp_path / name) as saved:
            assert (saved.format, saved.size) == (kind, (640, 427))
    with pytest.raises(sc.InputError, match=r"\.png"):
        save_picture(Image.fromarray(photo), tmp_path / "d.txt")
    assert len(list(tmp_path.glob("[!.]*"))) == 3


def test_a_figure_keeps_a_users_text(tmp_path):
    figure, axes = new_figure(1, 2)
    axes[0].set_title(plain(r"$\nonsense{$"))
    save_figure(figure, tmp_path / "plot.png")
    with Image.open(tmp_path / "plot.png") as saved:
        assert saved.size == (1260, 480)


def test_simulate_draws_a_very_large_image_smaller(run, tmp_path):
    Image.fromarray(flat(200, 8192, 400)).save(tmp_path / "wide.png")
    run("simulate", tmp_path / "wide.png", "--model", "uniform", "--out", tmp_path / "out")
    for kind in "heatmap", "scanpath":
        with Image.open(tmp_path / f"out/wide.png.{kind}.png") as saved:
            assert saved.size == (4096, 200)
