"""Simulated viewers on image files: a fixation table, pictures and the record of the run."""

import logging
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from saccadia.analysis.pages import SCREENS, PageGaze, simulate_page
from saccadia.arrays import Array, Point
from saccadia.compiled import in_threads
from saccadia.data import csv_text, to_table
from saccadia.data.table import SCHEMA
from saccadia.display.pictures import draw_heatmap, draw_scanpath, encode_png, shrink
from saccadia.errors import InputError, check_choice, check_number
from saccadia.files import RECORD, FilePath, atomic, claim_folder, write_record
from saccadia.geometry import announce_assumed, camera_ppd
from saccadia.images import ImageLike, as_pixels, find_images, is_ppd_assumed, read_image, size_of
from saccadia.models import Model
from saccadia.models.contract import check_simulation
from saccadia.models.identity import describe_model, fingerprint
from saccadia.workflows.batch import Batch, WithFiles, run_batch

TABLE = "fixations.csv"
PICTURES = (".scanpath.png", ".heatmap.png")  # each follows the image's name
LONGEST_PICTURE_SIDE = 4096  # of one screen; larger images are drawn smaller
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """The options of `Model.simulate`, with at most one way to give the geometry.

    `screen` names a preset that each image's width fills, and `fov_deg` is the angle that each
    image's width spans.
    """

    viewers: int = 15
    fixations: int | None = None
    seconds: float | None = None
    seed: int = 0
    temperature: float = 1.0
    start: Point | None = None
    ppd: float | None = None
    screen: str | None = None
    fov_deg: float | None = None

    def __post_init__(self) -> None:
        count, _ = check_simulation(
            self.viewers, self.fixations, self.seconds, self.seed, self.temperature
        )
        object.__setattr__(self, "fixations", count if self.seconds is None else None)
        for coordinate in self.start or ():
            check_number("start", coordinate, 0)
        if self.geometries > 1:
            raise InputError("give the geometry one way: ppd, a screen or a field of view")
        if self.ppd is not None:
            check_number("ppd", self.ppd, 0, above=True)
        if self.screen is not None:
            check_choice("screen", self.screen, SCREENS)
        if self.fov_deg is not None:
            camera_ppd(1, fov_deg=self.fov_deg)

    @property
    def geometries(self) -> int:
        return sum(way is not None for way in (self.ppd, self.screen, self.fov_deg))

    def run(self, model: Model, path: Path, *, heatmap: bool) -> PageGaze:
        pixels, options = read_image(path), asdict(self)
        if fov_deg := options.pop("fov_deg"):
            options["ppd"] = camera_ppd(size_of(pixels)[0], fov_deg=fov_deg)
        return simulate_page(model, pixels, **options, heatmap=heatmap)


def simulate_files(
    model: Model,
    images: FilePath | Iterable[FilePath],
    out: FilePath,
    simulation: Simulation = Simulation(),
    *,
    pictures: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    overwrite: bool = False,
) -> Batch:
    """Write `fixations.csv`, `run.json` and two pictures per image for files and folders.

    An image's rows are those of `model.simulate` with the same seed. The `Batch` that is returned
    names the images that failed; `run_batch` explains resuming and the last four options.
    """
    if simulation.seconds is not None and not model.has_durations:
        raise InputError(f"{model.name} has no durations; give fixations instead of seconds")
    out = Path(out)
    settings = describe_model(model) | asdict(simulation)
    with claim_folder(out, (TABLE, RECORD), overwrite=overwrite):
        batch = run_batch(
            _SimulateImage(model, simulation, pictures),
            {name: (name, path) for name, path in _inputs(images, out).items()},
            out=out,
            settings=settings,
            identity=fingerprint(model, out=out),
            outputs=(TABLE, RECORD),
            sources=lambda item: [item[1]],
            files=lambda name: [name + ending for ending in PICTURES if pictures],
            workers=workers,
            scheduler=scheduler,
            timeout_s=timeout_s,
            overwrite=overwrite,
        )
        if batch.done:
            geometry = _write_table(batch, out / TABLE)
            write_record(out / RECORD, **settings, images=geometry, failed=batch.failures)
            _announce(list(geometry.values()))
    return batch


@dataclass(frozen=True)
class _SimulateImage:
    """The work on one image, wherever it runs."""

    model: Model
    simulation: Simulation
    pictures: bool

    def __call__(self, item: tuple[str, Path]) -> WithFiles:
        name, path = item
        gaze = self.simulation.run(self.model, path, heatmap=self.pictures)
        viewers = {str(number): path for number, path in enumerate(gaze.paths, 1)}
        geometry = {
            "size": gaze.layout.size,
            "ppd": gaze.layout.ppd,
            "ppd_assumed": not self.simulation.geometries and is_ppd_assumed(gaze.pixels, None),
            "screens": len(gaze.layout.tops),
        }
        files = {} if gaze.heat is None else _pictures(name, gaze, gaze.heat)
        rows = csv_text(to_table({name: viewers}), header=False)
        return WithFiles({"rows": rows, "geometry": geometry}, files)


def _pictures(name: str, gaze: PageGaze, heat: Array) -> dict[str, bytes]:
    """An image's two files, drawn and encoded side by side."""
    image: ImageLike = gaze.pixels
    path, side = gaze.paths[0], max(gaze.layout.size[0], gaze.layout.screen_height)
    if side > LONGEST_PICTURE_SIDE:
        small, path = shrink(gaze.pixels, path, LONGEST_PICTURE_SIDE / side)
        image = as_pixels(small)
    drawings = lambda: draw_scanpath(image, path), lambda: draw_heatmap(image, heat)
    files = dict.fromkeys((name + ending for ending in PICTURES), b"")

    def draw(start: int, stop: int) -> None:
        for index in range(start, stop):
            files[name + PICTURES[index]] = encode_png(drawings[index]())

    in_threads(draw, len(drawings))
    return files


def _inputs(images: FilePath | Iterable[FilePath], out: Path) -> dict[str, Path]:
    """Absolute paths by printable names, less the pictures of an earlier run into `out`."""
    out = out.resolve()
    inputs = {
        os.fsencode(name).decode(errors="backslashreplace"): path.absolute()
        for name, path in find_images(images).items()
        if not (name.endswith(PICTURES) and path.resolve().is_relative_to(out))
    }
    if not inputs:
        raise InputError(f"the only images given are results in {out}; name the originals")
    return inputs


def _write_table(batch: Batch, path: Path) -> dict[str, dict[str, Any]]:
    """Join the images' rows, holding one image's at a time, and return their geometries."""
    geometry = {}
    with atomic(path, keep_suffix=False) as partial, partial.open("wb") as table:
        table.write(f"{','.join(SCHEMA)}\n".encode())
        for name, result in batch.results():
            table.write(result["rows"].encode())
            geometry[name] = result["geometry"]
    return geometry


def _announce(geometries: list[dict[str, Any]]) -> None:
    """Say what was assumed, once for the whole run."""
    if assumed := [geometry["ppd"] for geometry in geometries if geometry["ppd_assumed"]]:
        announce_assumed(assumed, "--ppd, --screen or --fov-deg")
    if screens := [geometry["screens"] for geometry in geometries if geometry["screens"] > 1]:
        _log.info(
            "Viewed %s one screen at a time (%s screens); fixations and seconds count per screen.",
            "a long page" if len(screens) == 1 else f"{len(screens):,} long pages",
            " to ".join(map(str, sorted({min(screens), max(screens)}))),
        )
