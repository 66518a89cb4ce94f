"""The weights that a new network may start from."""

from collections.abc import Mapping, Sequence

from safetensors.numpy import load_file

from saccadia.arrays import Array
from saccadia.models.fitted import Architecture, Weights, mobilenet
from saccadia.models.fitted.hub import published_file


def offered_tensors(plan: Architecture, lenders: Sequence[Weights]) -> Mapping[str, Array]:
    """Each weight of the first lender that has it, and otherwise a pretrained MobileNet's."""
    tensors: dict[str, Array] = {}
    for lender in reversed(lenders):
        tensors |= lender.tensors
    if plan.sees == "pixels" and f"{mobilenet.PREFIX}stem" not in tensors:
        published = published_file(mobilenet.PRETRAINED, mobilenet.REVISION, "model.safetensors")
        tensors |= mobilenet.from_published(load_file(published))
    return tensors
