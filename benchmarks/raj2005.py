"""raj2005: one fixation against plain NumPy, the pruned search's accuracy, and large inputs."""

import sys
import tempfile
from functools import partial

import numpy as np
from timing import best_time, data_folder, run_measured, show, show_speedup

import saccadia as sc
from saccadia.images import to_picture

# isort: split
from literal import raj2005 as literal

SACCADES = 8
FOLDER = data_folder() / "doves" / "calibrated"
SCENES = [sc.read_image(path) for path in sorted(FOLDER.glob("*.iml"))]
CROPS = [scene[:, 256:1280] for scene in SCENES]


def step_time(images, **parameters):
    """Seconds for one `fixate` and `choose`, averaged over each image's own path."""

    def walk(viewing):
        viewing.reset()
        point = viewing.centre
        for _ in range(SACCADES):
            viewing.fixate(*point)
            point = viewing.choose()

    model = sc.load_model("raj2005", **parameters)
    return np.mean([best_time(partial(walk, model.view(i)), repeats=15) for i in images]) / SACCADES


def literal_time(image):
    viewing = sc.load_model("raj2005").view(image)
    viewing.fixate(*viewing.centre)
    maps = viewing.eccentricity_deg, viewing.contrast, literal.site_distances(viewing)
    return best_time(lambda: literal.predicted_totals(*maps).argmin())


def chosen_gains(images, saccades):
    """The gain at each of the pruned search's choices, as a share of the exhaustive search's."""
    shares = []
    for image, ppd in images:
        viewing = sc.load_model("raj2005").view(image, ppd)
        viewing.fixate(*viewing.centre)
        for _ in range(saccades):
            gains, point = viewing.priority_grid(), viewing.choose()
            shares.append(gains[viewing.lattice.cell(*point)] / gains.max())
            viewing.fixate(*point)
    return np.array(shares)


def searches():
    for lattice, images in ("64×64", CROPS), ("64×96", SCENES):
        baseline = literal_time(images[0])
        show_speedup(f"fixate + choose, {lattice}", step_time(images), baseline, 200)
        exhaustive = step_time(images, search="exhaustive")
        show_speedup(f"fixate + choose, {lattice}, exhaustive", exhaustive, baseline, 75)


def agreement():
    sets = {"calibrated scenes": [(image, None) for image in CROPS + SCENES]}
    for name, ppd in ("osie", 24), ("fiwi", 26):
        files = sorted((data_folder() / name / "stimuli").iterdir())[-40:]
        sets[name] = [(file, ppd) for file in files]
    for name, images in sets.items():
        shares = chosen_gains(images, 2 * SACCADES)
        result = f"{np.mean(shares == 1):.2%} of {len(shares)} steps"
        show(f"pruned choice is the exhaustive one, {name}", result, "target ≥ 99%")


def large_field():
    side = 16 * 203  # 203² sites are ten times 64²
    fields = []
    for turn in range(0, 16, 4):
        patchwork = np.roll([crop.luminance / crop.luminance.mean() for crop in CROPS], turn, 0)
        joined = patchwork.reshape(4, 4, 1024, 1024).swapaxes(1, 2).reshape(4096, 4096)
        fields.append(sc.LinearImage(joined[:side, :side], ppd=60))
    cost = step_time(fields) / step_time(CROPS)
    show("cost of a fixation with ten times the sites", f"{cost:.1f}×", "target ≤ 15×")
    loss = 1 - chosen_gains([(field, None) for field in fields], SACCADES).min()
    show("largest loss of gain there", f"{loss:.3%}", "target ≤ 0.1%")


def whole_images():
    model = sc.load_model("raj2005")
    for size in (96, 64), (800, 600), (3840, 2160), (8000, 6000), (12000, 9000), (1440, 14400):
        pixels = np.asarray(to_picture(SCENES[0], size))
        seconds = best_time(partial(model.simulate, pixels), repeats=2)
        show("simulate, {}×{}".format(*size), f"{1e3 * seconds:,.0f} ms")
    camera = model.camera((1920, 1080), ppd=32)
    frame = np.asarray(to_picture(SCENES[0], camera.size))
    seconds = best_time(lambda: camera.fixate(*camera.choose(), frame=frame))
    show("camera: one 1920×1080 frame, and the choice", f"{1e3 * seconds:.1f} ms")


def reproduction():
    with tempfile.TemporaryDirectory() as out:
        command = sys.executable, "-m", "saccadia", "reproduce", "raj2005", FOLDER, "--out", out
        seconds, megabytes = run_measured(*command)
    result = f"{seconds:.0f} s, {megabytes:,.0f} MB"
    show("saccadia reproduce raj2005, 16 images", result, "target ≤ 120 s")


if __name__ == "__main__":
    for part in searches, agreement, large_field, whole_images, reproduction:
        part()
