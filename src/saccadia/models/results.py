"""What lets a model's results show over their image in a notebook."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from weakref import ref

from saccadia.arrays import Size
from saccadia.images import ImageLike
from saccadia.notebooks import render
from saccadia.scanpath import Scanpath


class Backdrop:
    """Remembers an image without keeping its pixels alive, or sending them to other processes."""

    def __init__(self, image: ImageLike | None = None) -> None:
        self._file = Path(image).absolute() if isinstance(image, str | os.PathLike) else None
        self._object = None
        with suppress(TypeError):  # not everything can be referred to weakly
            self._object = ref(image)

    def __reduce__(self) -> tuple[type, tuple[Path | None]]:
        return Backdrop, (self._file,)

    def image(self) -> ImageLike | None:
        """The image, if its file or its object is still there."""
        if self._file is not None:
            return self._file if self._file.is_file() else None
        return None if self._object is None else self._object()


class Scanpaths(list[Scanpath]):
    """A list of viewers' scanpaths on one image of `size`."""

    def __init__(self, paths: Iterable[Scanpath], size: Size, backdrop: Backdrop) -> None:
        super().__init__(paths)
        self._size, self._backdrop = size, backdrop

    def _repr_png_(self) -> bytes | None:
        png: bytes | None = render(self, self._size, self._backdrop.image()) if self else None
        return png
