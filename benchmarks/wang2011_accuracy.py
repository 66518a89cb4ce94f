"""How closely the entropy rate follows Eq. 2, and how wang2011 behaves on OSIE's validation set."""

import numpy as np
from timing import data_folder, show

# isort: split
from literal import entropy_rate as literal

import saccadia as sc
from saccadia.data import load_dataset
from saccadia.metrics.density import fixation_grid
from saccadia.vision.sparse_filters import Filters, responses, working_image


def entropy_rate_errors(name):
    """On three images of a set, for every twelfth band: fewer bands average out less error."""
    dataset = load_dataset(data_folder() / name).split("test")
    weights = np.random.default_rng(0).normal(size=(16, 8, 8, 3))
    errors = {}
    for image in dataset.images[:3]:
        pixels = sc.read_image(dataset.path(image))
        viewing = sc.load_model("wang2011").view(pixels, dataset.ppd)
        viewing.fixate(*viewing.centre)
        rgb, shape = working_image(pixels, dataset.ppd), viewing.lattice.shape
        for kind, maps in {
            "responses": viewing.reference[::12],
            "residuals": viewing.residual[::12],
            "random filters": responses(rgb, Filters(weights, weights), shape),
        }.items():
            expected = literal.site_entropy_rate(maps)
            error = np.abs(sc.site_entropy_rate(maps) - expected).max() / expected.max()
            errors[kind] = max(errors.get(kind, 0), error)
    for kind, error in errors.items():
        show(f"largest error / peak, {name}, {kind}", f"{error:.2%}", "target ≤ 2%")


def behaviour(forgetting):
    osie = load_dataset(data_folder() / "osie").split("validation")
    model = sc.load_model("wang2011", forgetting=forgetting)
    areas, places, saccades = [], [], []
    for image in osie.images:
        paths, size = model.simulate(osie.path(image), osie.ppd, viewers=3), osie.size(image)
        ours = np.concatenate([path.xy[1:] for path in paths])
        human = np.concatenate([path.xy for path in osie.scanpaths(image).values()])
        density = fixation_grid(ours, size, sigma_px=2 * osie.ppd)
        areas.append(sc.metrics.auc(density, human, size=size))
        places += [len(np.unique(path.xy[1:], axis=0)) for path in paths]
        saccades += [path.saccade_px.mean() / osie.ppd for path in paths]
    target = "target ≥ 0.718" if forgetting == 0.7 else ""
    show(f"forgetting {forgetting}: ROC area", f"{np.mean(areas):.3f}", target)
    show("  distinct sites among 8 fixations", f"{np.mean(places):.1f}")
    show("  mean saccade", f"{np.mean(saccades):.1f}°")


if __name__ == "__main__":
    for name in "osie", "mit1003", "fiwi":
        entropy_rate_errors(name)
    for forgetting in 0, 0.7, 1:
        behaviour(forgetting)
