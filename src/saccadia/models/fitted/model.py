"""The fitted models on the contract."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from saccadia.blas import one_blas_thread
from saccadia.errors import InputError, check_number
from saccadia.images import Pixels, size_of
from saccadia.models.contract import Model
from saccadia.models.fitted.features import extract
from saccadia.models.fitted.layers import Layers
from saccadia.models.fitted.scene import encode
from saccadia.models.fitted.viewing import FittedViewing
from saccadia.models.fitted.weights import TRAITS, Architecture, Weights, read_weights

SHIPPED = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True, kw_only=True)
class Fitted(Model):
    """A probability of the next fixation and of its duration, fitted to people."""

    weights: str | None = None  # a file from `saccadia fit`; by default the shipped one
    viewer: tuple[float, ...] | None = None  # one person's traits; by default, people in general

    def __post_init__(self) -> None:
        if self.weights is not None:
            object.__setattr__(self, "weights", str(Path(str(self.weights)).absolute()))
        if (kind := self.stored.architecture.kind) != self.name:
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
        net = Layers(self.architecture, self.stored.tensors)
        lattice = net.architecture.lattice(size_of(pixels), ppd)
        features = extract(pixels, lattice, net.architecture, getattr(self, "device", "cpu"))
        with one_blas_thread():
            scene = encode(net, features)
        return FittedViewing(lattice.size, ppd, net, scene, self.viewer)


@dataclass(frozen=True, kw_only=True)
class Lite(Fitted):
    """Sees through the papers' features. Needs neither PyTorch nor a download."""

    name: ClassVar[str] = "lite"


@dataclass(frozen=True, kw_only=True)
class Deep(Fitted):
    """Sees through a pretrained backbone as well."""

    name: ClassVar[str] = "deep"

    backbone: str | None = None  # a hub name or a folder; by default the one it was fitted with
    device: str = "cpu"  # where the backbone runs, such as "cuda"

    def __post_init__(self) -> None:
        from saccadia.models.fitted.backbone import load_backbone

        super().__post_init__()
        plan = self.architecture
        backbone = load_backbone(str(plan.backbone), plan.backbone_layers, self.device)
        if backbone.channels != self.stored.tensors["tokens"].shape[1]:
            raise InputError(
                f"these weights were fitted on {self.stored.architecture.backbone}, and "
                f"{plan.backbone} has another width; use `saccadia fit --from-scratch`"
            )

    @property
    def architecture(self) -> Architecture:
        plan = self.stored.architecture
        return replace(plan, backbone=str(self.backbone or plan.backbone))


@lru_cache(maxsize=4)
def _read_once(path: Path, modified_ns: int) -> Weights:
    return read_weights(path)
