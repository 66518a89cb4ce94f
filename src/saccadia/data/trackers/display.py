"""From positions on the screen to positions on the image."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from saccadia.arrays import Point
from saccadia.data.stimuli import displayed_size, match_images
from saccadia.errors import InputError, check_choice, check_number
from saccadia.files import FilePath
from saccadia.images import find_images

PLACEMENTS = ("centre", "fit", "stretch")
Rect = tuple[float, float, float, float]  # left, top, width, height


@dataclass(frozen=True, kw_only=True)
class Display:
    """How the images were shown.

    Their size is `image_px`, or that of their files in the folder `images`. They filled
    `image_rect` of the screen, or else were placed in its `centre` at their own size, scaled to
    `fit` it, or made to `stretch` over it.
    """

    screen_px: Point | None = None
    image_px: Point | None = None
    images: FilePath | None = None
    image_rect: Rect | None = None
    placement: str = "centre"

    def __post_init__(self) -> None:
        check_choice("placement", self.placement, PLACEMENTS)
        for name in "screen_px", "image_px", "image_rect":
            for at, value in enumerate(reversed(getattr(self, name) or ())):
                check_number(name, value, 1 if at < 2 else -1e9, 1e9)
        if self.image_px and self.images:
            raise InputError("give either --image-px or --images, not both")
        if self.placement != "centre" and (self.image_rect or not (self.image_px or self.images)):
            raise InputError("--placement needs --image-px or --images, and no --image-rect")

    @property
    def maps_to_images(self) -> bool:
        return bool(self.image_px or self.images or self.image_rect)

    def sizes(self, names: Collection[str]) -> dict[str, Point]:
        """The size of each image that is known."""
        if self.images is None:
            size = self.image_px or (self.image_rect and self.image_rect[2:])
            return dict.fromkeys(names, size) if size else {}
        if not Path(self.images).is_dir():
            raise InputError(f"{self.images} is not a folder of images")
        files = find_images([self.images])
        matches = match_images(names, files)
        if names and not matches:
            raise InputError(
                f"{self.images} has no image like {next(iter(names))!r}; "
                "say what names the images with --column image=NAME or --image"
            )
        return {name: displayed_size(files[image]) for name, image in matches.items()}

    def rect(self, size: Point, screen_px: Point | None) -> Rect:
        """The part of the screen that an image of `size` filled."""
        if self.image_rect:
            return self.image_rect
        if screen_px is None:
            raise InputError("placing the image needs the screen's size; add --screen-px WxH")
        fit = min(screen_px[0] / size[0], screen_px[1] / size[1])
        shown = {"centre": size, "fit": (fit * size[0], fit * size[1]), "stretch": screen_px}
        width, height = shown[self.placement]
        return (screen_px[0] - width) / 2, (screen_px[1] - height) / 2, width, height
