from typing import Annotated

from typer import Argument

EXAMPLE = "saccadia models wang2011"


def command(
    name: Annotated[str | None, Argument(help="A model's name, or a fitted model's file.")] = None,
) -> None:
    """List the models, list one model's parameters, or describe a fitted file."""
    from saccadia.display.catalogue import describe, list_models

    print(list_models() if name is None else describe(name))
