"""What the commands do differently when they are given clips."""

import logging
import signal
from importlib.util import find_spec
from pathlib import Path
from threading import current_thread, main_thread
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from saccadia.errors import InputError
from saccadia.progress import describe

if TYPE_CHECKING:
    from saccadia.models import Model
    from saccadia.workflows.simulate import Simulation

_USUAL = "out", "model", "models", "settings", "ppd", "overwrite"
_log = logging.getLogger(__name__)

Codec = Annotated[str, Option(help="A clip's format: h264, hevc or av1.")]
Preset = Annotated[
    str | None,
    Option(
        help="The encoder's speed: ultrafast to veryslow, or 0 to 13 for av1. By default its own."
    ),
]


def _options_set(context: Context) -> dict[str, str]:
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
    for name, option in _options_set(context).items():
        if name in names:
            raise InputError(f"{option} {reason}")


def allow(context: Context, *names: str) -> None:
    """Refuse all options but those for `names`, and those that every job on clips takes."""
    refuse(
        context,
        *(_options_set(context).keys() - {*_USUAL, *names}),
        reason="is for images, not clips",
    )


def split(context: Context, sources: list[str], *names: str) -> tuple[list[str], list[Path]]:
    """The still images among `sources`, and the clips, which take the options for `names`.

    An animated GIF is a still where an input or an option is only for those, or PyAV is missing.
    """
    from saccadia.clips import split_clips

    stills, clips = split_clips(sources)
    if clips and all(path.suffix.lower() == ".gif" for path in clips):
        if stills or _options_set(context).keys() - {*_USUAL, *names}:
            return sources, []
        if not find_spec("av"):
            _log.info('Using a GIF\'s first frame; for all of it, run: pip install ".[video]"')
            return sources, []
    if not stills:
        allow(context, *names)
        stop_cleanly(context)
    return stills, clips


def stop_cleanly(context: Context) -> None:
    """Take a request to terminate as Ctrl-C, so that the unfinished file is deleted."""
    if current_thread() is main_thread():
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        context.call_on_close(lambda: signal.signal(signal.SIGTERM, usual))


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
    from saccadia.workflows.clips.overlay import simulate_clip

    failed = 0
    originals = [path for path in clips if not path.stem.endswith(".heatmap")]
    for name, path in find_images(originals or clips).items():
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
            _log.warning("Failed %s: %s", name, describe(error))
            failed += 1
    return failed
