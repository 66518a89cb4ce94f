import re
import shutil
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from saccadia.cli import clips, options, scoring

EXAMPLE = "saccadia evaluate study/ --model lite wang2011 --out scores"


def command(
    context: Context,
    dataset: scoring.DatasetPath,
    more_models: Annotated[list[str] | None, Argument(hidden=True, metavar="--model M")] = None,
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="M...",
            help="Models by name or file, folders of maps, fixation tables, or file.py:Name. "
            "Parameters follow a colon, as in wang2011:forgetting=0.5.",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a parameter of every model."),
    ] = None,
    split: scoring.Split = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Keep the trials that meet this; may be repeated."),
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Score each group of trials, and compare them.")
    ] = None,
    out: options.OutFolder = Path("scores"),
    tables: Annotated[
        str, Option(help="The tables to compute.")
    ] = "likelihood,maps,scanpaths,saccades",
    map_score: Annotated[
        list[str] | None,
        Option(metavar="FILE.py:NAME", help="Add a function of a map and fixations as a column."),
    ] = None,
    scanpath_score: Annotated[
        list[str] | None,
        Option(metavar="FILE.py:NAME", help="Add a function of two scanpaths as a column."),
    ] = None,
    plots: Annotated[str, Option(help="The plots' formats, among png, pdf and svg.")] = "png",
    samples: Annotated[int, Option(help="Simulated scanpaths per image.")] = 10,
    fixations: Annotated[
        int | None, Option(help="Their length without durations. By default people's median.")
    ] = None,
    seconds: Annotated[
        float | None, Option(help="Their length with durations. By default people's time.")
    ] = None,
    temperature: options.Temperature = 1.0,
    seed: options.Seed = 0,
    blur_deg: Annotated[float, Option(help="Sigma of the density of people's fixations.")] = 1.0,
    durations: Annotated[
        bool, Option(help="Tell models how long each earlier fixation lasted.")
    ] = True,
    ppd: scoring.Ppd = None,
    includes_start: scoring.IncludesStart = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score models against people, beside chance, the centre bias and people themselves.

    Prints the tables, and writes them as CSV files and plots. Run it again to resume.
    """
    from saccadia.clips import holds_clips
    from saccadia.data import load_dataset
    from saccadia.display.scores import text_tables
    from saccadia.models import DEFAULT_MODEL
    from saccadia.workflows.evaluate import evaluate
    from saccadia.workflows.scoring.predictors import load_predictor, load_score

    predictors = {}
    for text in [*(models or []), *(more_models or [])] or [DEFAULT_MODEL]:
        source, parameters = _split(text)
        predictors[text] = load_predictor(source, **options.parse_settings(settings) | parameters)
    columns, formats = (
        shutil.get_terminal_size((100, 24)).columns,
        plots.lower().replace(",", " ").split(),
    )
    if holds_clips(dataset):
        from saccadia.workflows.clips.evaluate import evaluate_clips

        clips.allow(context, "split", "blur_deg", "plots", "workers")
        evaluation = evaluate_clips(
            dataset,
            predictors,
            split=split,
            out=out,
            ppd=ppd,
            blur_deg=blur_deg,
            plots=formats,
            overwrite=overwrite,
        )
        print(
            text_tables(evaluation, columns)
            .replace("Static maps", "Each frame ")
            .replace("over images", "over clips")
        )
        print(f"Wrote summary.csv, differences.csv, per_image.csv and more in {out}.")
        scoring.raise_failures(evaluation.failures)
        return
    evaluation = evaluate(
        load_dataset(dataset, ppd=ppd, includes_start=includes_start),
        predictors,
        split=split,
        where=where or None,
        by=by,
        map_scores=dict(map(load_score, map_score or [])),
        scanpath_scores=dict(map(load_score, scanpath_score or [])),
        out=out,
        plots=formats,
        workers=workers,
        scheduler=scheduler,
        timeout_s=timeout,
        overwrite=overwrite,
        tables=tables.replace(",", " ").split(),
        samples=samples,
        fixations=fixations,
        seconds=seconds,
        temperature=temperature,
        seed=seed,
        blur_deg=blur_deg,
        durations=durations,
    )
    print(text_tables(evaluation, columns))
    print(f"Wrote summary.csv, differences.csv, per_image.csv, per_fixation.csv and more in {out}.")
    scoring.raise_failures(evaluation.failures)


def _split(text: str) -> tuple[str, dict[str, Any]]:
    """A source and its parameters.

    >>> _split("mine.py:Model:gain=2,sizes=[1,2]")
    ('mine.py:Model', {'gain': 2, 'sizes': [1, 2]})
    """
    source, *settings = re.split(r":(?=[\w-]+=)", text, maxsplit=1)
    return source, options.parse_settings(settings and re.split(r",(?=[\w-]+=)", settings[0]))
