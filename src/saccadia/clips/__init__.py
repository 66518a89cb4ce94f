"""Video files: finding them here, and reading and writing them in modules that need PyAV."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from saccadia.decoding import opened
from saccadia.errors import InputError
from saccadia.files import FilePath
from saccadia.images import IMAGE_SUFFIXES, files_under, find_images

Box: TypeAlias = tuple[int, int, int, int]  # (x, y, width, height)

CLIP_SUFFIXES = frozenset({".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm"})


def is_clip(path: FilePath) -> bool:
    """Whether `path` is named as a video file, or is a GIF of several frames."""
    path = Path(path)
    if path.suffix.lower() == ".gif":
        try:
            with opened(path) as picture:
                return bool(getattr(picture, "is_animated", False))
        except InputError:  # which reading it as an image will raise again
            return False
    return path.suffix.lower() in CLIP_SUFFIXES and not path.is_dir()


def clips_under(folder: Path) -> list[Path]:
    """The video files anywhere under a folder."""
    return sorted(filter(is_clip, files_under(folder, CLIP_SUFFIXES)))


def holds_clips(dataset: object) -> bool:
    """Whether `dataset` is the path of a data set whose stimuli are all video files."""
    if not isinstance(dataset, str | Path) or not (root := Path(dataset)).exists():
        return False
    root = root if root.is_dir() else root.parent
    stimuli = next((each for each in root.iterdir() if each.name.lower() == "stimuli"), root)
    return bool(clips_under(stimuli)) and not files_under(stimuli)


def split_clips(sources: Iterable[str]) -> tuple[list[str], list[Path]]:
    """The `sources` that are not clips, and the clips. A folder with images stands for those."""
    others, clips = [], []
    for source in sources:
        path = Path(source)
        is_folder = os.path.isdir(source)  # noqa: PTH112 (takes any text, such as a long address)
        inside = clips_under(path) if is_folder else [path] * is_clip(path)
        if inside and is_folder and files_under(path):
            logging.getLogger(__name__).info(
                "Leaving out the clips in %s; name them to add them.", path
            )
            inside = []
        clips += inside
        others += [] if inside else [source]
    return others, clips


def find_media(paths: Iterable[FilePath], *, skip: Path) -> dict[str, Path]:
    """`find_images` for clips too, less what a subfolder `skip` holds."""
    files = []
    for path in map(Path, paths):
        under = files_under(path, IMAGE_SUFFIXES | CLIP_SUFFIXES) if path.is_dir() else [path]
        if path.is_dir() and path.resolve() in skip.resolve().parents:
            under = [file for file in under if skip.resolve() not in file.resolve().parents]
        if not under:
            raise InputError(f"{path} holds no images or clips")
        files += sorted(under)
    return find_images(files)
