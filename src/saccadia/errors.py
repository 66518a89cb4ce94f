"""What the library raises for a caller's mistake, and the checks that many modules share."""

import math
from collections.abc import Collection
from numbers import Integral, Real


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and, if there is one, the remedy.

    A remedy names Python's parameters, in backticks. The command shows its own options for them.
    """


class InputWarning(UserWarning):
    """Input that can be used but is probably not what was meant."""


def check_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, above: bool = False
) -> float:
    """Return `value` if it is a finite number from `low` (or strictly `above` it) to `high`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if math.isfinite(number) and (number > low if above else number >= low) and number <= high:
        return number
    bounds = [f" {'above' if above else 'at least'} {low:g}"] if low > -math.inf else []
    bounds += [f" at most {high:g}"] if high < math.inf else []
    raise InputError(f"{name} must be a finite number{' and'.join(bounds)}, not {value}")


def check_count(name: str, value: object, low: int = 1, high: float = math.inf) -> int:
    """Return `value` if it is a whole number from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    bounds = f"from {low} to {high:,}" if high < math.inf else f"of at least {low}"
    raise InputError(f"{name} must be a whole number {bounds}, not {value}")


def check_flag(name: str, value: object) -> None:
    """Refuse a `value` that is not true or false, such as the text "False"."""
    if value not in (True, False):
        raise InputError(f"{name} must be true or false, not {value!r}")


def check_choice(name: str, value: str, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if value not in choices:
        raise InputError(f"unknown {name} {value!r}; choose from {', '.join(choices) or 'none'}")
    return value
