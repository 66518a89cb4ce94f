"""Noticing that a fitted model is scored on images that it learned from."""

import logging
from collections.abc import Mapping
from contextlib import suppress

from saccadia.compiled import in_threads
from saccadia.data import Dataset
from saccadia.errors import InputError
from saccadia.images import read_image, to_picture
from saccadia.models.fitted import Fitted
from saccadia.models.fitted.fingerprints import fingerprint, is_among

_log = logging.getLogger(__name__)


def warn_of_training_images(models: Mapping[str, object], scored: Dataset, split: str) -> None:
    """Images are recognised by content. Files of format version 1 know only their sets' names."""
    fitted = {label: model.stored for label, model in models.items() if isinstance(model, Fitted)}
    images, prints = scored.images, []

    def take_prints(start: int, stop: int) -> None:
        for image in images[start:stop]:
            with suppress(InputError, OSError):  # scoring reports it
                prints.append(fingerprint(to_picture(read_image(scored.path(image)), (160, 160))))

    in_threads(take_prints, len(images) if fitted else 0)
    for label, weights in fitted.items():
        if (known := weights.fingerprints) is None:
            if split.lower() != "test":
                names = ", ".join(sorted(weights.datasets))
                _log.warning("Any of these images that are in %s flatter %s.", names, label)
        elif count := sum(is_among(known, each) for each in prints):
            share = f"{count:,} of these {len(images):,} images"
            _log.warning("%s was fitted to %s, so the scores flatter it.", label, share)
