"""Static saliency by site entropy rate (Wang et al. 2010): `wang2011` with no fovea or memory."""

from dataclasses import dataclass

import numpy as np

from saccadia.arrays import Array
from saccadia.errors import check_number
from saccadia.images import Pixels, size_of, to_picture
from saccadia.lattice import Lattice
from saccadia.models.static import StaticModel
from saccadia.vision.entropy_rate import DECAY, MAX_DECAY, site_entropy_rate
from saccadia.vision.sparse_filters import WORKING_PPD, load_filters, responses


@dataclass(frozen=True, kw_only=True)
class Ser2010(StaticModel):
    """The entropy rate of the sharp image's sparse responses, on sites `lattice_deg` apart."""

    name = "ser2010"
    filters: str | None = None
    lattice_deg: float = 0.5
    decay: float = DECAY

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("lattice_deg", self.lattice_deg, 0.25, 10)
        check_number("decay", self.decay, 0, MAX_DECAY)

    def saliency(self, pixels: Pixels, ppd: float) -> Array:
        rows, columns = Lattice.spaced(size_of(pixels), ppd / WORKING_PPD).shape
        rgb = np.asarray(to_picture(pixels, (columns, rows)), np.float32) / 255
        sites = Lattice.spaced(size_of(pixels), self.lattice_deg * ppd)
        maps = responses(rgb, load_filters(self.filters), sites.shape)
        return site_entropy_rate(maps, decay=self.decay)
