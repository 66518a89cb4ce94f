"""The main job, on a photo that scikit-learn installs."""

from importlib.metadata import distribution
from pathlib import Path

from saccadia.files import RECORD, claim_folder, write_bytes
from saccadia.models import load_model
from saccadia.workflows.simulate import PICTURES, TABLE, simulate_files

PHOTO = "china.jpg"
CREDIT = (
    f"{PHOTO}: photo by danielbuechele on Flickr, from scikit-learn's sample images, "
    "under CC BY 2.0 (https://creativecommons.org/licenses/by/2.0/)."
)


def run_demo(out: Path, *, overwrite: bool = False) -> dict[Path, str]:
    """Simulate the default viewers into `out`, and return what each file there shows."""
    photo = distribution("scikit-learn").locate_file(f"sklearn/datasets/images/{PHOTO}")
    model = load_model()
    names = TABLE, RECORD, "credit.txt", *(PHOTO + ending for ending in PICTURES)
    with claim_folder(out, names, overwrite=overwrite):
        simulate_files(model, str(photo), out, overwrite=True)  # afresh, within the claim above
        write_bytes(out / "credit.txt", f"{CREDIT}\n".encode())
    return {
        out / (PHOTO + PICTURES[0]): "the first viewer's fixations, in order",
        out / (PHOTO + PICTURES[1]): "where fixations fall overall",
        out / TABLE: f"every fixation of the viewers that {model.name} simulated",
        out / RECORD: "the model, its parameters, the geometry and the seed",
    }
