"""Learning a file of sparse filters from photos."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from saccadia.arrays import Array, Rng
from saccadia.display.bases import draw_bases
from saccadia.display.pictures import save_picture
from saccadia.errors import InputError, InputWarning, check_count, check_number
from saccadia.files import FilePath, claim, write_record
from saccadia.images import find_images, ppd_of, read_image
from saccadia.limits import MAX_FILTER_SIDE_PX, MAX_PATCH_VALUES, MAX_WORKING_PPD
from saccadia.progress import track
from saccadia.vision.ica import independent_filters, sample_patches
from saccadia.vision.sparse_filters import WORKING_PPD, Filters, save_filters, working_bytes

_PATCHES_PER_VALUE = 10  # with fewer, the filters would fit the sample and not the photos
_log = logging.getLogger(__name__)

Photo = tuple[Path, float | None]  # a file, and its ppd if that is known


def learn_filters(
    sources: Sequence[FilePath],
    out: FilePath,
    *,
    split: str | None = None,
    ppd: float | None = None,
    working_ppd: float = WORKING_PPD,
    patches: int = 120_000,
    side_px: int = 8,
    count: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> Filters:
    """Learn sparse filters for `wang2011`, and write them with a picture and a record.

    Args:
        sources: Images and folders of them or, if a `split` is named, data sets.
        out: The safetensors file to write.
        split: The split of the data sets to learn from.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        working_ppd: The pixels per degree at which patches are cut.
        patches: How many patches to learn from.
        side_px: The side of a patch, in pixels.
        count: How many filters to learn; by default as many as a patch has values.
        seed: Fixes every random choice.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    values = 3 * check_count("side_px", side_px, 2, MAX_FILTER_SIDE_PX) ** 2
    check_count("patches", patches, _PATCHES_PER_VALUE * values, MAX_PATCH_VALUES // values)
    check_count("count", values if count is None else count, 1, values)
    check_number("working_ppd", working_ppd, 1, MAX_WORKING_PPD)
    check_count("seed", seed, 0, 2**32 - 1)
    if (out := Path(out)).suffix != ".safetensors":
        raise InputError(f"filters go in a file such as filters.safetensors, not {out}")
    picture, record = out.with_suffix(".bases.png"), out.with_suffix(".json")
    photos = [
        each for each in _photos(sources, split, ppd) if each[0].resolve() != picture.resolve()
    ]
    inputs = [path for path, _ in photos]
    with claim(out, picture, record, overwrite=overwrite, inputs=inputs, same_inputs=True):
        sample = _sample(photos, patches, side_px, working_ppd, np.random.default_rng(seed))
        _log.info("Learning from %s patches.", f"{len(sample):,}")
        with threadpool_limits(1):  # the iteration magnifies any change in rounding
            filters = independent_filters(sample / 255, count=count, seed=seed)
        facts = {
            "images": len(photos),
            "patches": len(sample),
            "working_ppd": working_ppd,
            "seed": seed,
        }
        save_filters(filters, out, overwrite=overwrite, **facts)
        save_picture(draw_bases(filters), picture)
        settings = {"split": split, "ppd": ppd, "side_px": side_px, "filters": len(filters)}
        write_record(record, sources=list(sources), **settings, **facts)
    return filters


def _photos(sources: Sequence[FilePath], split: str | None, ppd: float | None) -> list[Photo]:
    if split is None:
        return [(path, ppd) for _, path in sorted(find_images(sources).items())]
    from saccadia.data import load_dataset

    sets = [load_dataset(source, ppd=ppd).split(split) for source in sources]
    return [(each.path(image), each.ppd) for each in sets for image in sorted(each.images)]


def _sample(photos: list[Photo], total: int, side_px: int, working_ppd: float, rng: Rng) -> Array:
    """An equal share of 8-bit patches from each photo that is large enough."""
    shares = np.diff(total * np.arange(len(photos) + 1) // len(photos))
    patches, small = [], []
    for index in track(np.flatnonzero(shares), "Cutting patches"):
        path, ppd = photos[index]
        pixels = read_image(path)
        rgb = working_bytes(pixels, ppd_of(pixels, ppd), working_ppd)
        if min(rgb.shape[:2]) < side_px:
            small.append(path)
        else:
            patches.append(sample_patches(rgb, shares[index], side_px, rng))
    if small:
        cause = f"{len(small):,} of the images, such as {small[0]}, are smaller than a patch"
        if sum(map(len, patches)) < total / 2:
            raise InputError(f"{cause}; give larger ones, or a smaller ppd")
        warnings.warn(f"{cause}, and are left out", InputWarning, stacklevel=3)
    return np.concatenate(patches)
