from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saccadia.cli import options, scoring, studies

EXAMPLE = "saccadia regions study/ --regions regions.json --by task --out trials.csv"


def command(
    dataset: Annotated[Path, Argument(help="A data set, or a fixation table without its images.")],
    regions: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="JSON regions, a label image or an .ias file; or a folder of one per image.",
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")],
    by: studies.By = None,
    where: studies.Where = None,
    start: studies.Start = None,
    end: studies.End = None,
    bins: Annotated[
        float | None, Option(metavar="MS", help="Also write and plot time courses in such bins.")
    ] = None,
    transitions: Annotated[
        bool, Option("--transitions", help="Also write the moves between regions.")
    ] = False,
    split: Annotated[str | None, Option(help="One split of the images. By default all.")] = None,
    includes_start: scoring.IncludesStart = None,
    images: Annotated[
        Path | None, Option(metavar="DIR", help="The images, if they are not beside the table.")
    ] = None,
    screen_px: Annotated[
        str | None, Option(metavar="WxH", help="The size of the screen that .ias files refer to.")
    ] = None,
    placement: studies.Placement = None,
    image_rect: studies.ImageRect = None,
    model: Annotated[
        str | None, Option(help="Add this model's simulated viewers: a name or a fitted file.")
    ] = None,
    settings: options.Settings = None,
    viewers: options.Viewers = 15,
    seconds: Annotated[
        float | None, Option(help="The model's viewing time. By default the people's.")
    ] = None,
    ppd: scoring.Ppd = None,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Measure regions in every trial: a row per trial and region, with the study's columns."""
    from saccadia.analysis.trials import measure_regions
    from saccadia.files import claim
    from saccadia.workflows.regions import result_files, write_measures

    asked = {"has_groups": by is not None, "has_bins": bins is not None}
    files = result_files(out, **asked, has_transitions=transitions)
    display = studies.display(screen_px=screen_px, image_rect=image_rect, placement=placement)
    record = {"dataset": dataset, "regions": regions, "split": split, "where": where}
    facts: dict[str, object] = record | {"start": start, "end": end, "display": vars(display)}
    with claim(*files.values(), overwrite=overwrite, inputs=[dataset, regions]):
        chosen = options.chosen_model(model, settings) if model or settings else None
        measures = measure_regions(
            dataset,
            regions,
            images=images,
            split=split,
            where=where,
            start=start,
            end=end,
            includes_start=includes_start,
            display=display,
            model=chosen,
            viewers=viewers,
            seconds=seconds,
            ppd=ppd,
            seed=seed,
        )
        if chosen:
            from saccadia.models.identity import describe_model

            facts |= {"model": describe_model(chosen), "viewers": viewers, "seed": seed}
            facts |= {"seconds": seconds, "ppd": ppd}
        written = write_measures(
            measures, out, by=by, bin_ms=bins, transitions=transitions, settings=facts
        )
    if by is not None:
        from saccadia.display.regions import text_groups

        print(text_groups(measures.groups(by), measures.differences(by)))
    print(f"Wrote {', '.join(map(str, written))}.")
