"""What the commands that score against people share."""

from collections.abc import Sized
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saccadia.errors import InputError

DatasetPath = Annotated[Path, Argument(help="A data set: images with people's fixations.")]
Split = Annotated[str | None, Option(help="A split, or all. By default test, if there is one.")]
Ppd = Annotated[float | None, Option(help="Pixels per degree, if not the data set's own.")]
IncludesStart = Annotated[
    bool | None,
    Option("--includes-start/--excludes-start", help="Whether people's paths hold the start."),
]


def raise_failures(failures: Sized) -> None:
    """End with an error if any image could not be scored."""
    if failures:
        raise InputError(f"the results leave out {len(failures):,} of the images, as named above")
