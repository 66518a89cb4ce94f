"""Wang et al. 2011 as written: foveate, filter, remember and rate from scratch at each fixation."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from literal.entropy_rate import distance_term, site_entropy_rate
from literal.foveation import foveate
from saccadia.images import to_picture


def responses(rgb, unmixing, shape, stride_px=5, signed=False):
    """Each filter's mean magnitude over evenly spread patches in each cell."""
    side = unmixing.shape[1]
    starts = []
    for length, cells in zip(rgb.shape, shape, strict=False):
        count = cells * max(1, round(length / cells / stride_px))
        centres = (np.arange(count) + 0.5) * (length / count)
        starts.append(np.clip(np.floor(centres - side / 2 + 0.5), 0, length - side).astype(int))
    patches = sliding_window_view(rgb, (side, side, 3))[:, :, 0][np.ix_(*starts)]
    maps = np.tensordot(unmixing, patches, ([1, 2, 3], [2, 3, 4]))
    maps = maps if signed else np.abs(maps)
    return maps.reshape(len(maps), shape[0], -1, shape[1], maps.shape[2] // shape[1]).mean((2, 4))


class Viewer:
    """One viewer, with the parameters of a `Wang2011`."""

    def __init__(self, model, image, ppd):
        self.model, self.ppd = model, ppd
        self.size = np.array(image.shape[1::-1])
        self.working_size = np.rint(self.size * model.working_ppd / ppd).astype(int)
        self.rgb = np.asarray(to_picture(image, tuple(self.working_size))) / 255
        self.shape = tuple(round(side / (model.lattice_deg * ppd)) for side in self.size[::-1])
        self.psi = distance_term(self.shape, model.decay)
        self.reference = self.respond(self.rgb)
        self.memory = model.initial_memory * self.reference

    def respond(self, rgb):
        model = self.model
        options = self.shape, model.stride_px, model.signed
        return responses(rgb.astype(np.float32), model.filter_bank.unmixing, *options)

    def fixate(self, x, y):
        model = self.model
        seen = foveate(
            self.rgb,
            [(x, y) / self.size * self.working_size],
            model.working_ppd,
            levels=model.levels or 7,
            half_resolution_deg=model.half_resolution_deg,
            cutoff_cpd=model.working_ppd / 2,
        )
        self.memory = np.maximum(self.respond(seen), model.forgetting * self.memory)  # Eq. 1
        self.gaze = x, y

    def information(self):
        return site_entropy_rate(np.abs(self.reference - self.memory), psi=self.psi)  # Eq. 2

    def choose(self, rng):
        """§2.3."""
        sites = (np.indices(self.shape)[::-1].reshape(2, -1).T + 0.5) * self.size / self.shape[::-1]
        inside = (np.abs(sites - self.gaze) <= self.model.window_deg * self.ppd).all(axis=1)
        stay = rng.random() < self.model.inside_probability or inside.all()
        allowed = inside if stay else ~inside
        return tuple(sites[allowed][self.information().ravel()[allowed].argmax()])

    def scanpath(self, fixations, rng):
        points = [tuple(self.size / 2)]
        while len(points) < fixations:
            self.fixate(*points[-1])
            points.append(self.choose(rng))
        return np.array(points)
