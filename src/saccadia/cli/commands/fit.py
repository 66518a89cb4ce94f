from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from saccadia.cli.options import Overwrite, Seed, Settings, parse_settings
from saccadia.cli.scoring import IncludesStart, Ppd
from saccadia.errors import InputError, check_choice

EXAMPLE = "saccadia fit study/ --calibrate --out mine.safetensors"


def command(
    datasets: Annotated[list[Path], Argument(help="Folders of images with fixations.")],
    out: Annotated[Path, Option(help="The fitted model's file, such as mine.safetensors.")],
    model: Annotated[str, Option(help="lite, deep, classic, or a fitted model's file.")] = "lite",
    calibrate: Annotated[
        bool, Option("--calibrate", help="Find only the study's recording set-up; no PyTorch.")
    ] = False,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Train a new network; --set changes its architecture.")
    ] = False,
    viewer: Annotated[
        str | None, Option(metavar="SUBJECT", help="Fit only this person's traits.")
    ] = None,
    settings: Settings = None,
    epochs: Annotated[
        int | None, Option(help="By default 4 (up to 12 for few images), or 20 from scratch.")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(help="By default 0.0002, or 0.0015 from scratch.")
    ] = None,
    variants: Annotated[
        int, Option(help="For deep, versions of each image: itself, then varied ones.")
    ] = 2,
    teacher: Annotated[
        str | None, Option(help="A fitted model, such as deep, for lite to imitate as well.")
    ] = None,
    displays: Annotated[int, Option(help="Drawn displays for the teacher to teach on too.")] = 0,
    borrow: Annotated[
        list[str] | None, Option(help="A fitted model whose weights a new network starts from.")
    ] = None,
    offset: Annotated[
        list[str] | None,
        Option(metavar="SET=[X,Y]", help="A set's known tracker offset, in degrees."),
    ] = None,
    ppd: Ppd = None,
    includes_start: IncludesStart = None,
    seed: Seed = 0,
    device: Annotated[str, Option(help="A PyTorch device, such as cuda.")] = "cpu",
    cache: Annotated[
        Path | None, Option(help="A folder that keeps features for later fits.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit a model to your recordings. If it is interrupted, the same command resumes."""
    from saccadia.data import describe_exclusions, load_dataset
    from saccadia.models.fitted.weights import ARCHITECTURES

    if (calibrate or viewer is not None) and (from_scratch or len(datasets) > 1):
        option = "--calibrate" if calibrate else "--viewer"
        raise InputError(f"{option} takes one data set, and a model that is already fitted")
    if calibrate and viewer is not None:
        raise InputError("calibrate first, then fit the --viewer with that model")
    if not calibrate:
        from saccadia.workflows.fit import fit, fit_viewer
    changes = parse_settings(settings)
    if from_scratch:
        start = ARCHITECTURES[check_choice("architecture", model, ARCHITECTURES)].changed(**changes)
    else:
        start = _fitted(model, **changes)
    loaded = [load_dataset(folder, ppd=ppd, includes_start=includes_start) for folder in datasets]
    for dataset in loaded:
        print(f"{dataset.name}: {describe_exclusions(dataset.exclusions)}")

    options: dict[str, Any] = {"seed": seed, "device": device, "cache": cache}
    if calibrate:
        from saccadia.workflows.calibrate import calibrate as with_setup

        print(with_setup(start, loaded[0], out, overwrite=overwrite).setup.describe())  # type: ignore[arg-type]
    elif viewer is None:
        options |= {"epochs": epochs, "learning_rate": learning_rate, "variants": variants}
        options |= {"teacher": teacher and _fitted(teacher), "displays": displays}
        options |= {"borrow": [_fitted(name) for name in borrow or []]}
        options |= {"offsets_deg": parse_settings(offset)}
        fitted = fit(start, loaded, out, overwrite=overwrite, **options)
        before = fitted.record.get("validation_bits_before", {})
        for name, gain in fitted.record["validation_bits"].items():
            change = f" ({before[name]:.3f} before)" if before else ""
            print(f"{name}, validation: {gain:.3f} bits per fixation over the centre bias{change}")
    else:
        fitted = fit_viewer(start, loaded[0], viewer, out, overwrite=overwrite, **options)  # type: ignore[arg-type]
        print(f"{viewer}: traits {', '.join(f'{trait:.3f}' for trait in fitted.viewer or ())}")
    print(f"Wrote {out}")


def _fitted(name: str, **parameters: Any) -> Any:
    from saccadia.models import load_model
    from saccadia.models.fitted import Fitted

    if not isinstance(model := load_model(name, **parameters), Fitted):
        raise InputError(f"{name} has nothing to fit; use lite, deep, classic or a fitted file")
    return model
