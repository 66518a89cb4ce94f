from typing import Annotated

from typer import Argument


def command(
    name: Annotated[str | None, Argument(help="A model whose parameters to list.")] = None,
) -> None:
    """List the models, or one model's parameters."""
    from saccadia.display.catalogue import list_models, list_parameters

    print(list_models() if name is None else list_parameters(name))
