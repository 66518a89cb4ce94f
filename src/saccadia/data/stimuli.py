"""The image files that a table's names stand for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl
from PIL import ExifTags, Image

from saccadia.arrays import Size
from saccadia.decoding import opened
from saccadia.errors import InputError
from saccadia.files import FilePath
from saccadia.images import VAN_HATEREN_SUFFIXES, find_images, read_image, size_of


class Stimuli:
    """The images anywhere under a folder, by their names."""

    def __init__(self, folder: FilePath) -> None:
        if not Path(folder).is_dir():
            raise InputError(f"{folder} is not a folder of images")
        self.folder = Path(folder)
        self.files = find_images([self.folder])
        self._by_place = {
            file.relative_to(self.folder).as_posix(): name for name, file in self.files.items()
        }

    def match(self, names: Collection[str]) -> dict[str, str]:
        """The image that each name stands for, as `match_images` finds it among the paths."""
        others = [name for name in names if name not in self.files]
        places = match_images(others, self._by_place) if others else {}
        exact = {name: name for name in names if name in self.files}
        alike = {name: self._by_place[place] for name, place in places.items()}
        return {name: image for name, image in alike.items() if image not in exact} | exact

    def by_task(self, table: pl.DataFrame) -> pl.DataFrame:
        """The table with `task/image` for each name that several tasks' folders hold."""
        if "task" not in table.columns:
            return table
        place = pl.format("{}/{}", "task", "image")
        in_task = place.is_in(list(self.files)) & ~pl.col("image").is_in(list(self.files))
        return table.with_columns(image=pl.when(in_task).then(place).otherwise("image"))


def match_images(names: Collection[str], images: Collection[str]) -> dict[str, str]:
    """The image that each name stands for: the same name, else the only one like it.

    Names are alike if they differ in letter case or suffix, or if one lacks leading folders.

    >>> match_images(["a.jpg", "study/B.bmp", "c", "d"], ["a.jpg", "b.png", "c.png", "c.gif"])
    {'a.jpg': 'a.jpg', 'study/B.bmp': 'b.png'}
    >>> match_images(["indoor/1.jpg", "C:/exp/outdoor/2.jpg"], ["outdoor/1.jpg", "outdoor/2.jpg"])
    {'C:/exp/outdoor/2.jpg': 'outdoor/2.jpg'}
    """
    alike: dict[str, dict[str, list[str]]] = {}
    for image in images:
        folders, files = _loose_names(image)
        for key in files:
            alike.setdefault(key, {})[image] = folders
    exact = set(images)
    matches = {}
    for name in names:
        if len(like := [name] if name in exact else _like(name, alike)) == 1:
            matches[name] = like[0]
    claims = Counter(matches.values())
    return {name: image for name, image in matches.items() if name == image or claims[image] == 1}


def _like(name: str, alike: Mapping[str, Mapping[str, list[str]]]) -> list[str]:
    """The images with this file name, or else this stem, that agree in the most folders."""
    folders, files = _loose_names(name)
    for key in files:
        agreement = {
            image: (min(len(folders), len(theirs)), folders == theirs)
            for image, theirs in alike.get(key, {}).items()
            if all(ours == other for ours, other in zip(folders, theirs, strict=False))
        }
        if agreement:
            best = max(agreement.values())
            return [image for image, shared in agreement.items() if shared == best]
    return []


def _loose_names(name: str) -> tuple[list[str], list[str]]:
    """Without case: a name's folders from the inside out, and its file with and without suffix."""
    file, *folders = re.split(r"[/\\]+", unicodedata.normalize("NFC", name).casefold())[::-1]
    stem, _, suffix = file.rpartition(".")
    files = [file, stem] if stem and suffix[:1].isalpha() else [file]
    return [folder for folder in folders if folder.strip(".")], files


def displayed_size(path: Path) -> Size:
    """The size that `read_image` gives, from the header alone where that settles it."""
    if path.suffix.lower() not in VAN_HATEREN_SUFFIXES:
        with opened(path) as picture:
            # The base method, since PNG's own decodes the whole image.
            if Image.Image.getexif(picture).get(ExifTags.Base.Orientation, 1) == 1:
                return picture.size
    return size_of(read_image(path))
