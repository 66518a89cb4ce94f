"""The image files that a table's names stand for."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from PIL import ExifTags, Image

from saccadia.arrays import Size
from saccadia.decoding import opened
from saccadia.images import VAN_HATEREN_SUFFIXES, read_image, size_of


def match_images(names: Collection[str], images: Collection[str]) -> dict[str, str]:
    """The image that each name stands for: the same name, else the only one like it.

    >>> match_images(["a.jpg", "study/B.bmp", "c", "d"], ["a.jpg", "b.png", "c.png", "c.gif"])
    {'a.jpg': 'a.jpg', 'study/B.bmp': 'b.png'}
    """
    alike: dict[str, list[str]] = {}
    for image in images:
        for key in set(_loose_names(image)):
            alike.setdefault(key, []).append(image)
    matches = {}
    for name in names:
        like = next((alike[key] for key in _loose_names(name) if key in alike), [])
        if name in images or len(like) == 1:
            matches[name] = name if name in images else like[0]
    claims = Counter(matches.values())
    return {name: image for name, image in matches.items() if name == image or claims[image] == 1}


def _loose_names(name: str) -> list[str]:
    """A name without case, then also without folders, then also without its suffix."""
    whole = unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
    file = whole.rpartition("/")[2]
    stem, _, suffix = file.rpartition(".")
    return [whole, file, stem] if stem and suffix[:1].isalpha() else [whole, file]


def displayed_size(path: Path) -> Size:
    """The size that `read_image` gives, from the header alone where that settles it."""
    if path.suffix.lower() not in VAN_HATEREN_SUFFIXES:
        with opened(path) as picture:
            # The base method, since PNG's own decodes the whole image.
            if Image.Image.getexif(picture).get(ExifTags.Base.Orientation, 1) == 1:
                return picture.size
    return size_of(read_image(path))
