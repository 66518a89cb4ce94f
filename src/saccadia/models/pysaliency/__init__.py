"""The bridge to pysaliency: `theirs` on our contract, and `ours` on theirs."""

from typing import Any


def to_pysaliency(
    model: object, ppd: float | None = None, *, includes_start: bool = True, static: bool = False
) -> Any:
    """A model as pysaliency's `ScanpathModel` or, without a density, `ScanpathSaliencyMapModel`.

    `ppd` is the stimuli's pixels per degree; by default their longer side spans 33°. Unless the
    histories that it is given `includes_start`, the image's centre is put before each. With
    `static`, the result is a pysaliency `Model` whose density is the heatmap.
    """
    from saccadia.models.foreign import as_model
    from saccadia.models.pysaliency import ours  # which imports pysaliency

    return ours.wrap(as_model(model), ppd, includes_start=includes_start, static=static)
