import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccadia.lattice import Lattice

sides = st.integers(1, 40)
lattices = st.builds(Lattice, st.tuples(sides, sides), st.tuples(sides, sides))
fractions = st.floats(0, 0.999)


def random_grid(lattice):
    return np.random.default_rng(0).random(lattice.shape)


def test_cells_tile_the_image_as_nearly_square_as_they_can():
    lattice = Lattice.spaced((100, 30), 24)
    assert (lattice.shape, lattice.cell_px) == ((1, 4), (25, 30))
    assert (lattice.x.tolist(), lattice.y.tolist()) == ([12.5, 37.5, 62.5, 87.5], [15])
    assert Lattice.spaced((3, 2), 1000).shape == (1, 1)


@given(lattices)
def test_each_cell_lies_under_its_own_centre(lattice):
    cells = np.arange(np.prod(lattice.shape))
    x, y = np.transpose([lattice.position(cell) for cell in cells])
    assert np.array_equal(np.ravel_multi_index(lattice.cell(x, y), lattice.shape), cells)


@given(lattices)
def test_the_last_point_of_the_image_is_in_the_last_cell(lattice):
    assert lattice.cell(*np.nextafter(lattice.size, 0)) == (
        lattice.shape[0] - 1,
        lattice.shape[1] - 1,
    )


@given(lattices)
def test_pixels_share_a_cells_mass_by_area(lattice):
    grid, (width, height), (rows, columns) = random_grid(lattice), lattice.size, lattice.shape
    fine = np.kron(grid, np.full((height, width), 1 / (height * width)))
    expected = fine.reshape(height, rows, width, columns).sum(axis=(1, 3))
    assert np.allclose(lattice.pixel_mass(grid), expected, rtol=1e-9)


@given(lattices, fractions, fractions)
def test_one_pixel_is_that_of_the_whole_map(lattice, across, down):
    grid, x, y = random_grid(lattice), across * lattice.size[0], down * lattice.size[1]
    assert lattice.mass_at(grid, x, y) == pytest.approx(lattice.pixel_mass(grid)[int(y), int(x)])
    under_centre = grid[lattice.cell(int(x) + 0.5, int(y) + 0.5)]
    assert lattice.pixel_values(grid)[int(y), int(x)] == under_centre
