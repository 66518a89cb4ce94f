"""Scoring models against people who watched clips."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import polars as pl

from saccadia.analysis.scoring.columns import COLUMNS
from saccadia.analysis.scoring.evaluation import Evaluation
from saccadia.analysis.scoring.image import EVERYONE
from saccadia.analysis.scoring.summary import summarise
from saccadia.analysis.video.scoring import FRAME_BY_FRAME, score_clip
from saccadia.errors import InputError, check_number
from saccadia.files import RECORD, FilePath, claim_folder, discard, write_record
from saccadia.geometry import announce_assumed
from saccadia.models import Model
from saccadia.models.identity import describe_model
from saccadia.workflows.clips import tracked
from saccadia.workflows.clips.recordings import ClipSet
from saccadia.workflows.scoring import output
from saccadia.workflows.scoring.predictors import label_predictors

_log = logging.getLogger(__name__)


def evaluate_clips(
    dataset: FilePath,
    models: object,
    *,
    split: str | None = None,
    out: FilePath | None = None,
    ppd: float | None = None,
    blur_deg: float = 1.0,
    share: float = 1.0,
    plots: Collection[str] = ("png",),
    overwrite: bool = False,
) -> Evaluation:
    """Score models over time and frame by frame, beside the centre bias and people themselves.

    Args:
        dataset: A folder of clips whose fixation table has `onset_ms`.
        models: What `evaluate` takes.
        split: The clips to score, or "all". By default it is "test", or all if there is no such
            split.
        out: A folder for the tables and plots.
        ppd: Pixels per degree, in place of the set's own.
        blur_deg: The sigma, in degrees, by which people's fixations are blurred into a density.
        share: The share of the frames, from 0 to 1, that is picked at random and scored.
        plots: The formats of the plots in `out`, from "png", "pdf" and "svg".
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    check_number("blur_deg", blur_deg, 0, above=True)
    check_number("share", share, 0, 1, above=True)
    predictors = _models(label_predictors(models))
    recorded = ClipSet(dataset)
    names, ppd = recorded.names(split), recorded.ppd if ppd is None else ppd
    if ppd is None:
        announce_assumed()
    failures: dict[str, str] = {}

    def scored() -> Iterator[tuple[str, dict[str, Any]]]:
        for name in names:
            try:
                frames, bias = tracked(recorded.clip(name), "Scoring"), recorded.centre_bias(name)
                rows = score_clip(
                    frames,
                    recorded.gaze[name],
                    predictors,
                    bias,
                    ppd=ppd,
                    blur_deg=blur_deg,
                    share=share,
                )
                if not rows:
                    raise InputError("no fixation falls on a scored frame; check the table's units")
                yield name, {EVERYONE: rows}
            except InputError as error:
                _log.warning("Failed %s: %s", name, failures.setdefault(name, str(error)))

    plots = [plots] if isinstance(plots, str) else plots
    outputs = output.output_names(plots, has_groups=False)
    with nullcontext() if out is None else claim_folder(out, outputs, overwrite=overwrite):
        if not (results := list(scored())):
            raise InputError(f"no clip could be scored: {next(iter(failures.values()))}")
        labels = [each for label in predictors for each in (label, FRAME_BY_FRAME.format(label))]
        evaluation = summarise(
            results,
            models=labels,
            columns=COLUMNS,
            by=None,
            groups=[EVERYONE],
            failures=failures,
            fixations=lambda: [pl.DataFrame()],
        )
        if out is not None:
            output.write_evaluation(evaluation, Path(out), plots)
            discard(Path(out, output.PER_FIXATION))  # of an earlier run on images
            described = {label: describe_model(model) for label, model in predictors.items()}
            settings = {"ppd": ppd, "blur_deg": blur_deg, "share": share, "models": described}
            write_record(
                Path(out, RECORD), dataset=dataset, clips=names, **settings, failed=failures
            )
    return evaluation


def _models(predictors: Mapping[str, object]) -> dict[str, Model]:
    if others := [label for label, each in predictors.items() if not isinstance(each, Model)]:
        raise InputError(f"clips are scored with models, not with maps or tables like {others[0]}")
    return {label: each for label, each in predictors.items() if isinstance(each, Model)}
