"""Runs a model, or `foveate`, wherever a test puts it: in a thread, a worker or another install."""

import sys
from hashlib import sha256

import numpy as np

import saccadia as sc
from saccadia.models import MODELS

NAMES = ["foveate", *(name for name in MODELS if name != "deep")]


def digest(subject):
    """A digest of what a model, or the name of one or of `foveate`, gives for a fixed image."""
    blocks = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    image = blocks.repeat(16, axis=0).repeat(16, axis=1)  # large enough to be shared among threads
    if subject == "foveate":
        return sha256(sc.foveate(image, at=(200, 100), ppd=32).tobytes()).hexdigest()
    model = sc.load_model(subject) if isinstance(subject, str) else subject
    paths = model.simulate(image, ppd=32, viewers=2, fixations=4)
    return sha256(b"".join(path.xy.tobytes() for path in paths)).hexdigest()


if __name__ == "__main__":
    print(sc.__file__, *map(digest, sys.argv[1:]), sep="\n")
