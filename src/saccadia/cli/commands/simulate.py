from pathlib import Path
from typing import Annotated

from typer import Context, Option

from saccadia.cli import clips, options
from saccadia.errors import InputError

EXAMPLE = "saccadia simulate photo.jpg --viewers 15 --seconds 3 --out out"


def command(
    context: Context,
    images: options.Designs,
    out: options.OutFolder = Path("out"),
    model: options.ModelName = None,
    settings: options.Settings = None,
    viewers: options.Viewers = 15,
    fixations: options.Fixations = None,
    seconds: options.Seconds = None,
    temperature: options.Temperature = 1.0,
    start: Annotated[
        str | None, Option(metavar="X,Y", help="The first fixation. By default the centre.")
    ] = None,
    seed: options.Seed = 0,
    ppd: options.Ppd = None,
    screen: options.ScreenPreset = None,
    width: options.Width = None,
    screen_px: Annotated[
        int | None, Option(help="Width in pixels of a screen that shows images pixel for pixel.")
    ] = None,
    screen_cm: Annotated[float | None, Option(help="That screen's width in centimetres.")] = None,
    distance_cm: Annotated[
        float | None, Option(help="The eye's distance from it, or from paper.")
    ] = None,
    fov_deg: Annotated[
        float | None, Option(help="A camera's field of view across the image's width.")
    ] = None,
    pictures: Annotated[bool, Option(help="Draw a scanpath and a heatmap per image.")] = True,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Simulate viewers: fixations and pictures for images, heatmaps over time for clips.

    Run the same command again to resume. `saccadia models NAME` lists what --set can change.
    """
    from saccadia.designs.sources import as_document
    from saccadia.geometry import Screen
    from saccadia.workflows.simulate import TABLE, Simulation, simulate_files

    geometry = "screen", "screen_px", "screen_cm", "distance_cm", "fov_deg"
    images, videos = clips.split(context, images, "pictures", "workers", "seed", *geometry)
    is_paper = width or (images and all(map(as_document, images)))
    if (screen_px, screen_cm, None if is_paper else distance_cm) != (None, None, None):
        if screen_px is None or screen_cm is None or distance_cm is None or ppd is not None:
            raise InputError("give --screen-px, --screen-cm and --distance-cm together, or --ppd")
        ppd = Screen(width_px=screen_px, width_cm=screen_cm, distance_cm=distance_cm).ppd
        distance_cm = None
    simulation = Simulation(
        viewers=viewers,
        fixations=fixations,
        seconds=seconds,
        seed=seed,
        temperature=temperature,
        start=None if start is None else options.parse_numbers("--start", start, "400,300"),
        ppd=ppd,
        screen=screen,
        fov_deg=fov_deg,
        width=width,
        distance_cm=distance_cm,
    )
    chosen = options.chosen_model(model, settings)
    failed = videos and clips.simulate(
        chosen, videos, out, simulation, pictures=pictures, overwrite=overwrite
    )
    if images:
        batch = simulate_files(
            chosen,
            images,
            out,
            simulation,
            pictures=pictures,
            workers=workers,
            scheduler=scheduler,
            timeout_s=timeout,
            overwrite=overwrite,
        )
        if batch.done:
            drawn = " and the pictures beside it" if pictures else ""
            print(f"Wrote {out / TABLE}{drawn}.")
        batch.raise_failures()
    if failed:
        raise InputError(f"{failed:,} of the clips failed, as named above")
