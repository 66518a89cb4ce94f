"""The first release, commit 4312e3f, which the fitted models are measured against."""

import io
import subprocess
import tarfile
import tempfile
from pathlib import Path

COMMIT = "4312e3f"


def released_source():
    """A folder for PYTHONPATH that holds the release, unpacked once from the git history."""
    folder = Path(tempfile.gettempdir(), f"saccadia-{COMMIT}")
    if not folder.exists():
        archive = subprocess.check_output(
            ["git", "archive", COMMIT, "src"], cwd=Path(__file__).parents[1]
        )
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder / "src"


def released_weights(name):
    """The file of that release's `lite` or `deep`, which still predicts as it did."""
    return released_source() / "saccadia" / "models" / "weights" / f"{name}.safetensors"
