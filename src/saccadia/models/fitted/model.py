"""The fitted models on the contract."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from PIL import Image

from saccadia.errors import InputError, check_number
from saccadia.images import Pixels, size_of, to_picture
from saccadia.models.contract import Model
from saccadia.models.fitted.layers import Layers
from saccadia.models.fitted.scene import CELL_PX, Scene
from saccadia.models.fitted.setup import Setup
from saccadia.models.fitted.sight import as_recorded, see
from saccadia.models.fitted.viewing import FittedViewing
from saccadia.models.fitted.weights import TRAITS, Architecture, Weights, read_weights

if TYPE_CHECKING:
    from saccadia.models.fitted.backbone import Backbone

SHIPPED = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True, kw_only=True)
class Fitted(Model):
    """A probability of the next fixation and of its duration, fitted to people."""

    weights: str | None = None  # a file from `saccadia fit`; by default the shipped one
    viewer: tuple[float, ...] | None = None  # one person's traits; by default, people in general

    def __post_init__(self) -> None:
        if self.weights is not None:
            object.__setattr__(self, "weights", str(Path(str(self.weights)).absolute()))
        kind = self.stored.architecture.kind
        if kind != self.name and (kind, self.name) != ("classic", "lite"):  # lite's first network
            raise InputError(f"{self.weights} holds a {kind} model, not a {self.name} one")
        viewer = self.stored.viewer if self.viewer is None else self.viewer
        if viewer is not None:
            if not isinstance(viewer, list | tuple | np.ndarray) or len(viewer) != TRAITS:
                raise InputError(f"viewer must be a list of {TRAITS} numbers, not {viewer}")
            traits = tuple(check_number("a viewer's trait", trait, -10, 10) for trait in viewer)
            object.__setattr__(self, "viewer", traits)

    @property
    def stored(self) -> Weights:
        """The contents of the model's file."""
        path = Path(self.weights or SHIPPED / f"{self.name}.safetensors")
        return _read_once(path, path.stat().st_mtime_ns if path.exists() else 0)

    @property
    def architecture(self) -> Architecture:
        return self.stored.architecture

    @property
    def has_durations(self) -> bool:  # type: ignore[override]
        return self.architecture.has_durations

    def prepare(self, pixels: Pixels, ppd: float) -> FittedViewing:
        stored, size = self.stored, size_of(pixels)
        net, field_deg = Layers(stored.architecture, stored.tensors), (size[0] / ppd, size[1] / ppd)
        scene = as_recorded(net, self.scene(pixels, ppd, stored.setup), stored.setup, field_deg)
        return FittedViewing(size, ppd, net, scene, self.viewer)

    def scene(self, pixels: Pixels, ppd: float, setup: Setup) -> Scene:
        """What the network makes of an image that is displaced as `setup` has it."""
        size = size_of(pixels)
        rows, columns = self.architecture.lattice(size, ppd).shape

        def picture(cell_px: int) -> Image.Image:
            working = cell_px * columns, cell_px * rows
            resized = to_picture(pixels, working, in_halves=self.architecture.sees == "pixels")
            return setup.displaced_picture(resized, (size[0] / ppd, size[1] / ppd))

        backbone = self.loaded_backbone
        tokens = backbone.tokens(np.asarray(picture(backbone.patch_px))) if backbone else None
        return see(self.stored, picture(CELL_PX), tokens)

    @property
    def loaded_backbone(self) -> "Backbone | None":
        return None


@dataclass(frozen=True, kw_only=True)
class Lite(Fitted):
    """Sees through a small pretrained network. Needs no download."""

    name: ClassVar[str] = "lite"


@dataclass(frozen=True, kw_only=True)
class Classic(Fitted):
    """Sees through the two papers' features, and nothing pretrained."""

    name: ClassVar[str] = "classic"


@dataclass(frozen=True, kw_only=True)
class Deep(Fitted):
    """Sees through a large pretrained backbone as well, which is downloaded once."""

    name: ClassVar[str] = "deep"

    backbone: str | None = None  # a hub name or a folder; by default the one it was fitted with
    device: str = "cpu"  # where the backbone runs, such as "cuda"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.loaded_backbone.channels != self.stored.tensors["tokens"].shape[1]:
            raise InputError(
                f"these weights were fitted on {self.stored.architecture.backbone}, and "
                f"{self.backbone} has another width; fit a new network from scratch"
            )

    @property
    def architecture(self) -> Architecture:
        plan = self.stored.architecture
        return plan.changed(backbone=str(self.backbone or plan.backbone))

    @property
    def loaded_backbone(self) -> "Backbone":
        from saccadia.models.fitted.backbone import Source, load_backbone

        return load_backbone(Source.of(self.architecture), self.device)


@lru_cache(maxsize=4)
def _read_once(path: Path, modified_ns: int) -> Weights:
    return read_weights(path)
