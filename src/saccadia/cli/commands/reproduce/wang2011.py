from pathlib import Path
from typing import Annotated, cast

from typer import Option

from saccadia.cli import options, scoring

EXAMPLE = "saccadia reproduce wang2011 study/ --out wang"


def command(
    dataset: scoring.DatasetPath,
    out: options.OutFolder = Path("wang2011"),
    split: scoring.Split = None,
    settings: options.Settings = None,
    sweep: Annotated[
        list[float] | None,
        Option(help="A forgetting factor to try; may be repeated. By default 0, 0.1, … 1."),
    ] = None,
    viewers: options.Viewers = 3,
    seed: options.Seed = 0,
    ppd: scoring.Ppd = None,
    includes_start: scoring.IncludesStart = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Wang et al. (2011): Figs. 2–10 and Table 1, on a data set of people's fixations."""
    from saccadia.data import load_dataset
    from saccadia.display.wang2011 import text_results
    from saccadia.models.wang2011 import Wang2011
    from saccadia.workflows.wang2011 import RESULTS, SWEEP, TABLE, reproduce_wang2011

    model = cast(Wang2011, options.chosen_model("wang2011", settings))
    done = reproduce_wang2011(
        load_dataset(dataset, ppd=ppd, includes_start=includes_start),
        out,
        model=model,
        split=split,
        sweep=sweep or SWEEP,
        viewers=viewers,
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        timeout_s=timeout,
        overwrite=overwrite,
    )
    print(text_results(done.results, done.sweep))
    print(f"\nWrote {TABLE}, {RESULTS} and Figs. 2–10 in {out}.")
    scoring.raise_failures(done.failures)
