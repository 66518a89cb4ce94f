"""`saccadia fit --calibrate`: a model for one study's recording set-up."""

from dataclasses import replace

from saccadia.analysis.fitting.calibration import heatmap_setup, spread_evenly, with_dynamics
from saccadia.analysis.fitting.examples import Viewed
from saccadia.analysis.fitting.splits import training_part
from saccadia.data import Dataset
from saccadia.files import FilePath, claim
from saccadia.images import read_image
from saccadia.models.fitted import Fitted, Setup, Weights, write_weights
from saccadia.progress import track


def calibrate(
    model: Fitted, dataset: Dataset, out: FilePath, *, overwrite: bool = False
) -> Weights:
    """Find a study's recording set-up, and write `model` with it to `out`. It needs no PyTorch.

    Args:
        model: A fitted model. Its network stays as it is, and any set-up that it has is replaced.
        dataset: The study. Up to 40 of its training images are used; about 30 are enough.
        out: The new model's file.
        overwrite: Whether to replace a file that Saccadia did not write.
    """
    with claim(out, overwrite=overwrite, inputs=[model.weights]):
        part = training_part(dataset)
        examples = spread_evenly([Viewed(part, i, model.architecture) for i in part.images])
        scenes = {
            example: model.scene(read_image(part.path(example.image)), example.ppd, Setup())
            for example in track(examples, "Seeing")
        }
        first = replace(model.stored, architecture=model.architecture)
        facts = {"dataset": part.name, "ppd": part.ppd, "images": len(examples)}
        record = {**first.record, "calibration": facts}
        setup = with_dynamics(first, scenes, heatmap_setup(first, scenes))
        calibrated = replace(first, setup=setup, record=record)
        write_weights(calibrated, out)
    return calibrated
