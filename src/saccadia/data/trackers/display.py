"""How the images were shown."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from saccadia.arrays import Point
from saccadia.data.stimuli import Stimuli, displayed_size
from saccadia.errors import InputError, check_choice, check_number
from saccadia.files import FilePath

PLACEMENTS = ("centre", "fit", "stretch")
Rect = tuple[float, float, float, float]  # left, top, width, height


@dataclass(frozen=True, kw_only=True)
class Display:
    """How the images of a study were shown.

    Without `image_rect` or `placement`, they were where the export says, or else in the centre.

    Args:
        screen_px: The screen's (width, height) in pixels.
        image_px: The (width, height) in pixels of every image.
        images: The folder of the images, whose files give their sizes instead.
        image_rect: The part of the screen that they filled, as (x, y, width, height) in pixels.
        placement: "centre" at their own size, scaled to "fit" the screen, or made to "stretch" over
            it.
    """

    screen_px: Point | None = None
    image_px: Point | None = None
    images: FilePath | None = None
    image_rect: Rect | None = None
    placement: str | None = None

    def __post_init__(self) -> None:
        check_choice("placement", self.placement or "centre", PLACEMENTS)
        for name in "screen_px", "image_px", "image_rect":
            for at, value in enumerate(reversed(getattr(self, name) or ())):
                check_number(name, value, 1 if at < 2 else -1e9, 1e9)
        if self.image_px and self.images:
            raise InputError("give either `image_px` or `images`, not both")
        if self.image_rect and self.placement not in (None, "centre"):
            raise InputError("give either `placement` or `image_rect`, not both")

    @property
    def maps_to_images(self) -> bool:
        return bool(self.image_px or self.images or self.image_rect)

    @property
    def overrules_the_export(self) -> bool:
        return bool(self.image_rect or self.placement)

    @cached_property
    def stimuli(self) -> Stimuli | None:
        return None if self.images is None else Stimuli(self.images)

    def sizes(self, names: Collection[str]) -> dict[str, Point]:
        """The size of each image that is known."""
        if self.stimuli is None:
            size = self.image_px or (self.image_rect and self.image_rect[2:])
            return dict.fromkeys(names, size) if size else {}
        files, matches = self.stimuli.files, self.stimuli.match(names)
        return {name: displayed_size(files[image]) for name, image in matches.items()}

    def rect(self, size: Point, screen_px: Point | None) -> Rect:
        """The part of the screen that an image of `size` filled."""
        if self.image_rect:
            return self.image_rect
        if screen_px is None:
            raise InputError("placing the image needs the screen's size; add `screen_px`")
        fit = min(screen_px[0] / size[0], screen_px[1] / size[1])
        shown = {"centre": size, "fit": (fit * size[0], fit * size[1]), "stretch": screen_px}
        width, height = shown[self.placement or "centre"]
        return (screen_px[0] - width) / 2, (screen_px[1] - height) / 2, width, height


class OnImages(Display):
    """A data set's own images. Its table is on them already, or must say where they were."""
