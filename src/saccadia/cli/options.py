"""Options that several commands share, and their parsers."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from saccadia.errors import InputError

if TYPE_CHECKING:
    from saccadia.models import Model

ImageFile = Annotated[Path, Argument(help="An image file.")]
Images = Annotated[list[Path], Argument(help="Image files, and folders of them.")]
Designs = Annotated[
    list[str],
    Argument(help="Images, folders, HTML, SVG or PDF files, or web addresses."),
]
OutFolder = Annotated[Path, Option(metavar="DIR", help="Folder for the results.")]
ModelName = Annotated[
    str | None,
    Option(
        "--model",
        help="lite (the default), deep, classic, wang2011, raj2005, itti1998, ser2010, center, "
        "uniform, tile, or a fitted model's file.",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a model parameter; may be repeated."),
]
Ppd = Annotated[
    float | None,
    Option(help="Pixels per degree of visual angle. By default the longer side spans 33°."),
]
ScreenPreset = Annotated[
    str | None, Option(help="desktop, laptop or phone: the image fills that screen's width.")
]
Width = Annotated[
    str | None,
    Option(help="The true width: 300px for a banner on a screen; 21cm, 210mm or 8.5in on paper."),
]
Fixations = Annotated[
    int | None, Option(help="Fixations per viewer and screen, the start included. 9 by default.")
]
Seconds = Annotated[
    float | None, Option(help="Viewing time instead of --fixations, for a fitted model.")
]
Seed = Annotated[int, Option(help="Seed of all random choices.")]
Viewers = Annotated[int, Option(help="Simulated viewers per image.")]
Temperature = Annotated[
    float, Option(help="Below 1, a probabilistic model makes more typical choices.")
]
Workers = Annotated[
    int | None, Option(help="Worker processes, each on one core. By default one per core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Timeout = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help="Give up on an image after this long. By default 20 times as long as the slowest so "
        "far, and at least ten minutes.",
    ),
]
Overwrite = Annotated[
    bool,
    Option(
        "--overwrite",
        help="Start afresh, and replace even files that are not Saccadia's unchanged results.",
    ),
]


def chosen_model(name: str | None, settings: list[str] | None) -> "Model":
    """The model of `--model` and `--set`."""
    from saccadia.models import DEFAULT_MODEL, load_model

    return load_model(name or DEFAULT_MODEL, **parse_settings(settings))


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """NAME=VALUE pairs as parameters. A value that is not JSON is text.

    >>> parse_settings(["forgetting=0.5", "filters=mine.safetensors"])
    {'forgetting': 0.5, 'filters': 'mine.safetensors'}
    """
    parameters = {}
    for setting in settings or []:
        name, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {setting!r}")
        try:
            value = json.loads(text)
        except ValueError:
            value = text
        parameters[name.strip().replace("-", "_")] = value
    return parameters


def parse_numbers(option: str, text: str, like: str) -> Any:
    """A tuple of numbers, written `like` an example.

    >>> parse_numbers("--screen-px", "1920X1080", like="800x600")
    (1920.0, 1080.0)
    """
    separator = "x" if "x" in like else ","
    with suppress(ValueError):
        numbers = tuple(map(float, text.lower().split(separator)))
        if len(numbers) == len(like.split(separator)):
            return numbers
    raise InputError(f"{option} takes numbers like {like}, not {text!r}")
