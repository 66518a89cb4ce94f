"""Options that several commands share, and their parsers."""

import json
from typing import Annotated, Any

from typer import Option

from saccadia.errors import InputError

ModelName = Annotated[
    str | None,
    Option(
        "--model",
        help="lite (the default), deep, wang2011, raj2005, itti1998, ser2010, center, uniform, "
        "tile, or a fitted model's file.",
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
Fixations = Annotated[
    int | None, Option(help="Fixations per viewer and screen, the start included. 9 by default.")
]
Seconds = Annotated[
    float | None, Option(help="Viewing time instead of --fixations, for lite and deep.")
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
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace earlier results instead of resuming or refusing.")
]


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


def parse_pair(option: str, text: str, separator: str = ",") -> tuple[float, float]:
    """Two numbers, such as a point `400,300` or, with the separator `x`, a size `1920x1080`."""
    try:
        first, second = map(float, text.lower().split(separator))
    except ValueError:
        raise InputError(
            f"{option} takes two numbers like 800{separator}600, not {text!r}"
        ) from None
    return first, second
