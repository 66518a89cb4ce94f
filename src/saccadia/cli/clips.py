"""What the commands do differently when they are given clips."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from saccadia.errors import InputError
from saccadia.progress import describe

if TYPE_CHECKING:
    from saccadia.models import Model
    from saccadia.workflows.simulate import Simulation

Codec = Annotated[str, Option(help="A clip's format: h264, hevc or av1.")]
Preset = Annotated[
    str | None,
    Option(
        help="The encoder's speed: ultrafast to veryslow, or 0 to 13 for av1. By default its own."
    ),
]


def _given(context: Context) -> dict[str, str]:
    """The option behind each parameter that the user has set."""
    sources = {
        each: context.get_parameter_source(each.name or "") for each in context.command.params
    }
    return {
        each.name or "": each.opts[0]
        for each, source in sources.items()
        if source and source.name == "COMMANDLINE" and each.opts[0].startswith("--")
    }


def refuse(context: Context, *names: str, reason: str) -> None:
    """Refuse the options for `names`, which would have no effect."""
    for name, option in _given(context).items():
        if name in names:
            raise InputError(f"{option} {reason}")


def allow(context: Context, *names: str) -> None:
    """Refuse all options but those for `names`, and those that every job on clips takes."""
    usual = {"out", "model", "models", "settings", "ppd", "overwrite", *names}
    refuse(context, *(_given(context).keys() - usual), reason="is for images, not clips")


def simulate(
    model: "Model",
    clips: list[Path],
    out: Path,
    simulation: "Simulation",
    *,
    pictures: bool,
    overwrite: bool,
) -> int:
    """Write each clip's overlay and table, and return how many clips failed."""
    from saccadia.images import find_images

    failed = 0
    for name, path in (find_images(clips) if clips else {}).items():
        from saccadia.workflows.clips.overlay import simulate_clip

        try:
            written = simulate_clip(
                model,
                path,
                out,
                simulation.ppd,
                screen=simulation.screen,
                fov_deg=simulation.fov_deg,
                name=name,
                pictures=pictures,
                overwrite=overwrite,
            )
            print(f"Wrote {' and '.join(map(str, written))}.")
        except (InputError, OSError) as error:
            logging.getLogger(__name__).warning("Failed %s: %s", name, describe(error))
            failed += 1
    return failed
