"""A data set of clips, and where its viewers looked when."""

import warnings
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from saccadia.analysis.centre_bias import CELLS, SIGMA, with_uniform
from saccadia.analysis.video.scoring import ClipGaze
from saccadia.arrays import Array
from saccadia.clips import clips_under
from saccadia.clips.reading import Clip
from saccadia.data.layouts import default_split, read_layout, read_splits, split_name, splits_in
from saccadia.data.stimuli import match_images
from saccadia.errors import InputError, InputWarning, check_choice
from saccadia.files import FilePath
from saccadia.images import find_images
from saccadia.metrics.density import reflected_gaussians
from saccadia.models import load_model


class ClipSet:
    """A data set's folder whose stimuli are clips. `gaze` holds each viewed clip's, by name."""

    def __init__(self, folder: FilePath) -> None:
        layout = read_layout(Path(folder).absolute(), of_clips=True)
        self.name = layout.name
        self.ppd: float | None = layout.info.get("ppd")
        self._files = find_images(clips_under(layout.stimuli))
        table = layout.table.with_columns(pl.col("x", "y") * layout.info.get("scale", 1))
        if "onset_ms" not in table or table["onset_ms"].is_null().all():
            raise InputError(
                f"the fixations of {folder} have no onset_ms; give each one's time in its clip"
            )
        named = table["image"].unique(maintain_order=True).to_list()
        matches = match_images(named, self._files)
        if unknown := [name for name in named if name not in matches]:
            message = (
                f"{layout.stimuli} lacks {len(unknown):,} of the clips, such as {unknown[0]!r}"
            )
            if not matches:
                raise InputError(f"{message}; name each clip in the table as its file is named")
            warnings.warn(f"{message}; their fixations are left out", InputWarning, stacklevel=2)
        self.gaze = {matches[name]: _gaze(table.filter(image=name)) for name in sorted(matches)}
        listed = read_splits(layout.root, lambda names: match_images(names, self._files))
        own = {matches[name]: split for name, split in splits_in(table).items() if name in matches}
        self._splits = own if listed is None else listed

    def clip(self, name: str) -> Clip:
        return Clip(self._files[name])

    def names(self, split: str | None = None) -> list[str]:
        """The clips of a split or of `all`; by default of `test`, if there is such a split."""
        splits = sorted(set(self._splits.values()))
        split = split_name(split) if split else default_split(splits, self.name)
        check_choice("split", split, [*splits, "all"])
        return [name for name in self.gaze if split in (self._splits.get(name), "all")]

    def centre_bias(self, name: str) -> Array:
        """A grid of where people look in the other clips: those of `train`, if there is one."""
        if others := [grid for other, grid in self._densities.items() if other != name]:
            return with_uniform(np.mean(others, axis=0))
        return load_model("center").view(np.zeros((9, 16))).heatmap_grid()

    @cached_property
    def _densities(self) -> dict[str, Array]:
        densities = {}
        for name in self.names("train" if "train" in self._splits.values() else "all"):
            try:
                size = self.clip(name).size
            except InputError:  # which is reported if that clip is scored
                continue
            places = np.concatenate([np.empty((0, 4)), *self.gaze[name].viewers])[:, :2] / size
            if len(places := places[((places >= 0) & (places < 1)).all(axis=1)]):
                across, down = (reflected_gaussians(each, SIGMA, CELLS) for each in places.T)
                densities[name] = down.T @ across / len(places)
        return densities


def _gaze(table: pl.DataFrame) -> ClipGaze:
    """One clip's rows. A fixation without a duration lasts until the next."""
    viewing = [name for name in ("subject", "trial") if name in table]
    start, duration = pl.col("onset_ms"), pl.col("duration_ms")
    end = (start + duration).fill_null(start.shift(-1).over(viewing))
    timed = table.drop_nulls("onset_ms").sort("onset_ms", maintain_order=True)
    rows = timed.select(*viewing, "x", "y", start=start / 1000, end=end / 1000)
    is_placeholder = (pl.col("x") == 0) & (pl.col("y") == 0)
    usable = rows.drop_nulls(["x", "y", "end"]).filter(
        pl.col("end") > pl.col("start"), ~is_placeholder
    )
    return ClipGaze([own.to_numpy() for own in usable.partition_by(viewing, include_key=False)])
