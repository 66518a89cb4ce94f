"""Features of training images, computed once and kept in a folder."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from safetensors.numpy import load_file, save

from saccadia import __version__
from saccadia.analysis.fitting.examples import Example
from saccadia.compiled import thread_count
from saccadia.files import write_bytes
from saccadia.models.fitted.features import Features
from saccadia.progress import track


class FeatureCache:
    """Call it with an example to get its features. Entries are named by what they depend on."""

    def __init__(self, folder: Path, examples: Sequence[Example], device: str) -> None:
        self._path_of = {example: folder / _file_name(example) for example in examples}
        self._device = device

    def fill(self) -> None:
        """Compute whatever is missing."""
        missing = [example for example, path in self._path_of.items() if not path.exists()]
        pool = ThreadPoolExecutor(min(thread_count(), 4))
        try:
            for _ in track(pool.map(self._compute, missing), "Features", len(missing)):
                pass
        finally:
            pool.shutdown(cancel_futures=True)

    def __call__(self, example: Example) -> Features:
        return Features(**load_file(self._path_of[example]))

    def _compute(self, example: Example) -> None:
        write_bytes(self._path_of[example], save(example.features(self._device)._asdict()))


def _file_name(example: Example) -> str:
    plan = example.architecture
    facts = example.image, example.variant, example.lattice, plan.backbone, plan.backbone_layers
    digest = hashlib.sha256(repr((__version__, facts)).encode())
    digest.update(example.dataset.path(example.image).read_bytes())
    return f"{digest.hexdigest()[:32]}.safetensors"
