from typing import Annotated

from typer import Option

from saccadia.cli import options

EXAMPLE = "saccadia serve --screen laptop"


def command(
    port: Annotated[int, Option(help="The port on this machine. By default any free one.")] = 0,
    browser: Annotated[
        bool, Option("--open/--no-open", help="Open the page in your browser.")
    ] = True,
    screen: options.ScreenPreset = None,
    seconds: Annotated[float, Option(help="Viewing time per screen.")] = 5.0,
    model: options.ModelName = None,
    settings: options.Settings = None,
    viewers: options.Viewers = 200,
    seed: options.Seed = 0,
) -> None:
    """Open a local page on which you drop designs and get their report."""
    import logging
    import signal
    import time
    import webbrowser
    from contextlib import suppress
    from threading import Thread

    from saccadia.workflows.serve import serving

    for part in "analysis", "geometry":  # the page shows what these would say
        logging.getLogger(f"saccadia.{part}").setLevel(logging.WARNING)
    chosen = options.chosen_model(model, settings)
    for stop in {"SIGTERM", "SIGHUP"} & set(dir(signal)):  # so that dropped files are deleted
        signal.signal(getattr(signal, stop), signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        serving(
            chosen, port=port, screen=screen, viewers=viewers, seconds=seconds, seed=seed
        ) as address,
    ):
        print(address, flush=True)
        logging.getLogger(__name__).info("Drop your designs on that page. Stop with Ctrl+C.")
        if browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while True:
            time.sleep(3600)
