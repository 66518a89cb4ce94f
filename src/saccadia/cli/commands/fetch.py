from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saccadia.cli import options

EXAMPLE = "saccadia fetch osie"


def command(
    name: Annotated[str, Argument(help="The data set: osie.")],
    out: Annotated[Path | None, Option(help="A folder to use instead of the cache.")] = None,
    url: Annotated[str | None, Option(help="A mirror of the authors' repository.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Download a public data set, verify it, and print its folder."""
    from saccadia.data import fetch

    print(fetch(name, out=out, url=url, overwrite=overwrite))
