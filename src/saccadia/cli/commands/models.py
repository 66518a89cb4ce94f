import inspect
import json
from typing import Annotated

from typer import Argument


def command(
    name: Annotated[str | None, Argument(help="A model's name or a fitted model's file.")] = None,
) -> None:
    """List the models, or one model's parameters and their defaults."""
    from saccadia.models import DEFAULT_MODEL, MODELS, load_model

    if name is None:
        for known in MODELS:
            summary = (inspect.getdoc(load_model(known)) or "").partition("\n")[0]
            print(f"{known:<10}{summary}{' The default.' if known == DEFAULT_MODEL else ''}")
        return
    model = load_model(name)
    print(inspect.getdoc(model), end="\n\n")
    print("Defaults, to change with --set NAME=VALUE:" if model.parameters else "No parameters.")
    for parameter, value in model.parameters.items():
        print(f"  {parameter}={json.dumps(value, default=str, separators=(',', ':'))}")
