from pathlib import Path
from typing import Annotated

from typer import Option

from saccadia.cli import options
from saccadia.errors import InputError

EXAMPLE = "saccadia animate photo.jpg --foveated --out scanpath.gif"


def command(
    image: options.ImageFile,
    out: Annotated[Path, Option(metavar="FILE", help="A .gif or .webp.")] = Path("scanpath.gif"),
    foveated: Annotated[
        bool, Option("--foveated", help="Blur each frame as the eye resolves it.")
    ] = False,
    side: Annotated[int, Option(help="Most pixels along a frame's longer side.")] = 960,
    screen: options.ScreenPreset = None,
    ppd: options.Ppd = None,
    people: Annotated[
        Path | None, Option(metavar="TABLE", help="Take the scanpath from this fixation table.")
    ] = None,
    subject: Annotated[
        str | None, Option(help="Whose scanpath in the table. By default the first one's.")
    ] = None,
    model: options.ModelName = None,
    settings: options.Settings = None,
    fixations: options.Fixations = None,
    seconds: options.Seconds = None,
    temperature: options.Temperature = 1.0,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Write one viewer's scanpath as a GIF or an animated WebP, for slides."""
    from saccadia.workflows.animate import Animation

    animation = Animation(
        image, out, ppd=ppd, screen=screen, foveated=foveated, side=side, overwrite=overwrite
    )
    if people is None and subject is None:
        chosen = options.chosen_model(model, settings)
        animation.of_model(
            chosen, fixations=fixations, seconds=seconds, temperature=temperature, seed=seed
        )
    elif people is None or model or settings or fixations or seconds:
        raise InputError("give either --people, with or without --subject, or a model's options")
    else:
        animation.of_person(people, subject)
    print(f"Wrote {out}.")
