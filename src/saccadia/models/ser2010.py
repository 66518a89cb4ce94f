"""Static saliency by site entropy rate (Wang et al. 2010): `wang2011` with no fovea or memory."""

from dataclasses import dataclass
from functools import cached_property

from saccadia.arrays import Array
from saccadia.files import FilePath
from saccadia.images import Pixels
from saccadia.models.static import StaticModel
from saccadia.models.wang2011 import Wang2011
from saccadia.vision.entropy_rate import site_entropy_rate


@dataclass(frozen=True, kw_only=True)
class Ser2010(StaticModel):
    """The entropy rate of the sharp image's sparse responses. Parameters are as in `Wang2011`."""

    name = "ser2010"
    filters: FilePath | None = None
    lattice_deg: float = Wang2011.lattice_deg
    decay: float = Wang2011.decay

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "filters", self._dynamic.filters)  # checked, and absolute

    @cached_property
    def _dynamic(self) -> Wang2011:
        return Wang2011(filters=self.filters, lattice_deg=self.lattice_deg, decay=self.decay)

    def saliency(self, pixels: Pixels, ppd: float) -> Array:
        return site_entropy_rate(self._dynamic.prepare(pixels, ppd).reference, decay=self.decay)
