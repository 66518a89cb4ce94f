import logging
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option

from saccadia.cli import ESCAPES, clips, options, studies
from saccadia.errors import InputError

DOES_WORSE = 3  # the exit status; 1 and 2 are for mistakes

EXAMPLE = "saccadia report a.png b.png --screen laptop --out report.html"


def command(
    context: Context,
    images: options.Designs,
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path("report.html"),
    regions: Annotated[
        Path | None,
        Option(metavar="FILE", help="JSON regions. By default, those found in documents."),
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the measures and differences as CSV.")
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="REGION", help="Exit with 3 if it does worse than on the first version."),
    ] = None,
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    screen: options.ScreenPreset = None,
    ppd: options.Ppd = None,
    width: options.Width = None,
    distance_cm: Annotated[
        float | None, Option(help="The eye's distance from paper: its diagonal, or at least 40.")
    ] = None,
    seconds: Annotated[
        float | None, Option(help="Viewing time per screen: 5, or as long as the people looked.")
    ] = None,
    within: Annotated[
        float, Option(metavar="SECONDS", help="The deadline for a region to count as seen.")
    ] = 3.0,
    people: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Recorded people, alone or, with --model, beside a model."),
    ] = None,
    includes_start: Annotated[
        bool | None,
        Option(help="Whether each recording begins with an imposed start, such as a cross."),
    ] = None,
    by: studies.By = None,
    where: studies.Where = None,
    model: options.ModelName = None,
    settings: options.Settings = None,
    viewers: options.Viewers = 200,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Write one page that shows what gets noticed, and which version does better."""
    from saccadia.analysis.comparison import compare, failures, findings
    from saccadia.designs.sources import is_address
    from saccadia.files import claim, record_of
    from saccadia.workflows.report import check_page, check_tables, write_report, write_tables

    stills, videos = clips.split(context, images, "regions", "csv", "title", "screen", "seed")
    if videos:
        from saccadia.workflows.clips.report import report_clips

        if stills:
            raise InputError("a report shows either clips or still designs; make one of each")
        chosen = options.chosen_model(model, settings)
        report_clips(
            chosen,
            videos,
            out,
            ppd,
            screen=screen,
            regions=regions or (),
            csv=csv,
            title=title,
            overwrite=overwrite,
        )
        print(f"Wrote {out}{f', {csv}' if csv else ''}.")
        return
    written = [check_page(out), *(check_tables(csv) if csv else [])]
    simulates = model or settings or not people
    record = record_of(csv) if csv else None
    files = [image for image in images if not is_address(image)]
    with claim(*written, record, overwrite=overwrite, inputs=[*files, regions, people]):
        comparison = compare(
            images,
            regions or (),
            model=options.chosen_model(model, settings) if simulates else None,
            people=people,
            includes_start=includes_start,
            where=where,
            by=by,
            screen=screen,
            ppd=ppd,
            width=width,
            distance_cm=distance_cm,
            viewers=viewers,
            seconds=seconds,
            within_s=within,
            seed=seed,
        )
        write_report(comparison, out, title=title)
        if csv:
            write_tables(comparison, csv)
    failed = failures(comparison, require or ())
    if sentences := findings(comparison):
        key = "; ".join(f"{comparison.letter(each)} is {each.name}" for each in comparison.versions)
        print("\n".join([f"{key}.", *sentences]).translate(ESCAPES))
    print(f"Wrote {', '.join(map(str, written))}.")
    for failure in failed:
        logging.getLogger(__name__).error("Required, but: %s", failure)
    if failed:
        raise Exit(DOES_WORSE)
