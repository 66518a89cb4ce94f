from pathlib import Path
from typing import Annotated

from typer import Option

from saccadia.cli.options import Overwrite

EXAMPLE = "saccadia export --out lite.onnx"


def command(
    out: Annotated[Path, Option(help="The file to write, such as lite.onnx.")],
    model: Annotated[str, Option(help="lite, or the file of a model fitted from it.")] = "lite",
    ppd: Annotated[
        float | None, Option(help="Pixels per degree. By default the longer side spans 33°.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write lite's heatmap as an ONNX file: RGB in, heatmap out, at any size."""
    from saccadia.models import load_model
    from saccadia.workflows.export import export_onnx

    export_onnx(load_model(model), out, ppd=ppd, overwrite=overwrite)
    print(f"Wrote {out}")
