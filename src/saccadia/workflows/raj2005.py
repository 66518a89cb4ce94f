"""Contrast statistics and the experiments of Raj et al. 2005, from image files to a folder."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from pathlib import Path

import polars as pl

from saccadia.analysis.raj2005 import experiments
from saccadia.analysis.raj2005.statistics import ContrastStatistics, central_crop, measure_contrast
from saccadia.data import write_csv
from saccadia.display import raj2005 as figures
from saccadia.display.style import save_figure
from saccadia.errors import check_count
from saccadia.files import RECORD, FilePath, claim_folder, write_record
from saccadia.forks import check_tables_work
from saccadia.images import Pixels, find_images
from saccadia.models.identity import describe_model
from saccadia.models.raj2005 import Raj2005
from saccadia.vision.contrast import PATCH_DEG, check_patch

_STATISTICS_FIGURES = {
    "fig1-contrast.png": figures.contrast_distributions,
    "fig2-conditionals.png": figures.conditional_distributions,
    "fig3-modes-and-spreads.png": figures.modes_and_spreads,
    "fig4-slopes.png": figures.slopes,
}
_STATISTICS_FILES = (*_STATISTICS_FIGURES, "conditionals.csv", RECORD)
_EXPERIMENT_FIGURES = "fig5-images.png", "fig6-examples.png", "fig7-performance.png"
_EXPERIMENT_FILES = (*_STATISTICS_FILES, *_EXPERIMENT_FIGURES, "steps.csv", "results.csv")
_OTHER_PATCHES_DEG = PATCH_DEG * 2, PATCH_DEG / 2, PATCH_DEG / 4
_THUMBNAILS = 16


def measure_files(
    sources: FilePath | Iterable[FilePath],
    out: FilePath | None = None,
    *,
    ppd: float | None = None,
    patch_deg: float = PATCH_DEG,
    overwrite: bool = False,
) -> ContrastStatistics:
    """Measure the contrast statistics of images and folders; with `out`, write Figs. 1 to 4."""
    check_patch(patch_deg)
    if out is None:
        return measure_contrast(find_images(sources).values(), ppd, patch_deg=patch_deg)
    images = _inputs(sources, Path(out), _STATISTICS_FILES)
    with claim_folder(out, _STATISTICS_FILES, overwrite=overwrite):
        statistics = measure_contrast(images.values(), ppd, patch_deg=patch_deg)
        _write_statistics(statistics, Path(out), images=list(images), ppd=ppd)
    return statistics


def reproduce(
    sources: FilePath | Iterable[FilePath],
    out: FilePath,
    *,
    model: Raj2005 | None = None,
    ppd: float | None = None,
    repeats: int = 5,
    seed: int = 0,
    overwrite: bool = False,
) -> pl.DataFrame:
    """Run the paper's experiments on the central 17° of each image; return the table of results."""
    check_count("repeats", repeats, 1, 1000)
    check_count("seed", seed, 0)
    model, out = model or Raj2005(), Path(out)
    images = _inputs(sources, out, _EXPERIMENT_FILES)
    with claim_folder(out, _EXPERIMENT_FILES, overwrite=overwrite):
        return _experiment(images, out, model, ppd, repeats, seed)


def _experiment(
    images: dict[str, Path], out: Path, model: Raj2005, ppd: float | None, repeats: int, seed: int
) -> pl.DataFrame:
    statistics, *others = (
        measure_contrast(images.values(), ppd, patch_deg=patch, crop_deg=experiments.CROP_DEG)
        for patch in (PATCH_DEG, *_OTHER_PATCHES_DEG)
    )
    steps = experiments.compare_strategies(images, ppd, model, repeats=repeats, seed=seed)
    results = experiments.summary(steps, statistics, others)

    def crops(names: Iterable[str]) -> dict[str, Pixels]:
        return {name: central_crop(images[name], ppd, experiments.CROP_DEG)[0] for name in names}

    plainest_and_busiest = (
        steps.filter(fixation=1).sort("entropy", "image")["image"].gather([0, -1])
    )
    drawn = (
        figures.thumbnails(crops(list(images)[:_THUMBNAILS])),
        figures.examples(crops(plainest_and_busiest), steps),
        figures.performance(steps),
    )
    for name, figure in zip(_EXPERIMENT_FIGURES, drawn, strict=True):
        save_figure(figure, out / name)
    write_csv(steps, out / "steps.csv")
    write_csv(results, out / "results.csv")
    settings = describe_model(model) | {"repeats": repeats}
    _write_statistics(statistics, out, images=list(images), ppd=ppd, seed=seed, **settings)
    return results


def _inputs(
    sources: FilePath | Iterable[FilePath], out: Path, outputs: Collection[str]
) -> dict[str, Path]:
    """The images, less an earlier run's figures, for a run that will write tables."""
    check_tables_work()
    earlier = {(out / name).resolve() for name in outputs}
    found = find_images(sources)
    return {name: path for name, path in found.items() if path.resolve() not in earlier}


def _write_statistics(statistics: ContrastStatistics, out: Path, **settings: object) -> None:
    for name, draw in _STATISTICS_FIGURES.items():
        save_figure(draw(statistics), out / name)
    fits = pl.DataFrame(asdict(fit) for fits in statistics.conditionals.values() for fit in fits)
    write_csv(fits.drop("true_contrast", "density"), out / "conditionals.csv")
    write_record(
        out / RECORD,
        k=statistics.k,
        from_modes=asdict(statistics.from_modes),
        from_spreads=asdict(statistics.from_spreads),
        patch_deg=statistics.patch_deg,
        **settings,
    )
