"""The `saccadia` command. Commands import the library only once they run, so help is instant."""

import atexit
import gc
import logging
import sys
import warnings
from importlib import import_module
from inspect import cleandoc
from types import ModuleType
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from saccadia import __version__
from saccadia.cli import commands
from saccadia.cli.flags import with_flags
from saccadia.errors import InputError
from saccadia.progress import describe

_UsageError: Any = typer.BadParameter.__base__  # which Typer does not export
# Control characters in a file's name are shown, not obeyed.
ESCAPES = {code: f"\\x{code:02x}" for code in (*range(9), *range(11, 32), *range(127, 160))}


class _ByJob(TyperGroup):
    """Lists the commands under a heading for each job."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, entries in commands.JOBS.items():
            names = [entry.replace("_", "-") for entry in entries]
            with formatter.section(job):
                formatter.write_dl([(n.ljust(width), self.commands[n].short_help) for n in names])


def _group(package: ModuleType) -> typer.Typer:
    """The `COMMANDS` of `package`: modules with a `command` and an `EXAMPLE`, or packages."""
    group = typer.Typer(
        cls=_ByJob if package is commands else None,
        help=package.__doc__,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for entry in package.COMMANDS:
        module = import_module(f"{package.__name__}.{entry}")
        name = entry.replace("_", "-")
        if hasattr(module, "COMMANDS"):
            group.add_typer(_group(module), name=name, short_help=module.__doc__)
        else:
            summary = module.command.__doc__.partition("\n")[0]  # which would be cut to fit a line
            # A paragraph that begins with \b is not wrapped.
            text = f"{cleandoc(module.command.__doc__)}\n\n\b\nExample:\n  {module.EXAMPLE}"
            group.command(name, help=text, short_help=summary)(module.command)
    return group


def _print_version(asked: bool) -> None:
    if asked:
        print(f"saccadia {__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Predict where people look in an image, in what order and for how long."""


class _Notices(logging.Handler):
    """Prints to whatever is standard error at the time, so notices stay above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        print(with_flags(record.getMessage()).translate(ESCAPES), file=sys.stderr)


def application() -> typer.Typer:
    """All the commands."""
    app = _group(commands)
    app.callback(help=_overview.__doc__)(_overview)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command, turning a user's mistake into a short message and a non-zero exit."""
    atexit.register(gc.freeze)  # taking Numba's objects apart would be a fifth of a short run
    log = logging.getLogger("saccadia")
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)
    warnings.showwarning = lambda message, *_, **__: log.warning("Warning: %s", message)
    try:
        status = application()(arguments, prog_name="saccadia", standalone_mode=False)
    except _UsageError as error:
        log.error("%s", _usage_message(error))
        status = 2
    except (InputError, OSError, MemoryError) as error:
        log.error("Error: %s", describe(error))
        status = 1
    sys.exit(status)


def _usage_message(error: Any) -> str:
    """The mistake and where to read more, or the help itself if no command was named."""
    message: str = error.format_message()
    if message.startswith("Usage:"):
        return message
    return f"Error: {message}\nSee: {error.ctx.command_path if error.ctx else 'saccadia'} --help"
