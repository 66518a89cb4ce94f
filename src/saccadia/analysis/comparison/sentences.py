"""A comparison in sentences, which the report's page repeats word for word."""

import math
from collections.abc import Iterable
from typing import Any

from saccadia.analysis.comparison.result import Comparison, Panel
from saccadia.errors import InputError, check_choice

_CLAIMS = {
    "more": "gets more attention {} than {}",
    "less": "gets less attention {} than {}",
    "same": "gets about the same attention {} as {}",
    "unclear": "may get more or less attention {} than {}",
}


def findings(comparison: Comparison) -> list[str]:
    """A sentence on each difference in the leading measure, the clear and large ones first.

    Where nothing is compared, each region's share stands beside its baseline instead.

    Args:
        comparison: What `compare` returned.
    """
    if rows := _leading(comparison):
        rows.sort(key=lambda row: (row["verdict"] not in ("more", "less"), -abs(row["value"])))
        return [_difference(comparison, row) for row in rows] + [*_absences(comparison).values()]
    shares = comparison.measures().filter(measure="share").to_dicts()
    shares.sort(key=lambda row: -row["value"])
    return [_share(comparison, row) for row in shares] + [*_absences(comparison).values()]


def failures(comparison: Comparison, require: Iterable[str]) -> list[str]:
    """A sentence for each required region that does worse on a later version.

    Args:
        comparison: What `compare` returned.
        require: The names of regions that must not be missing there, or get less attention than on
            the first version.
    """
    names = [require] if isinstance(require, str) else list(require)
    if not names:
        return []
    first, *later = comparison.versions
    if not later:
        raise InputError("require compares versions; give two or more")
    if math.isinf(comparison.model_error[comparison.leading_measure]):
        raise InputError("require needs verdicts, which this model does not give; use lite")
    known = [region.name for region in first.regions]
    if not known:
        raise InputError(f"require names a region, but {first.name} has none; give regions")
    for name in names:
        check_choice("required region", name, known)
    return [sentence for name, sentence in _absences(comparison).items() if name in names] + [
        _difference(comparison, row)
        for row in _leading(comparison)
        if row["region"] in names and row["verdict"] == "less" and row["image"] != row["less_image"]
    ]


def _absences(comparison: Comparison) -> dict[str, str]:
    """A sentence on each region that some versions lack."""
    names = {comparison.letter(v): [r.name for r in v.regions] for v in comparison.versions}
    return {
        name: f"{name} is missing from {', '.join(lacking)}, so it has no verdict there."
        for name in dict.fromkeys(name for some in names.values() for name in some)
        if (lacking := [letter for letter, some in names.items() if name not in some])
    }


def _leading(comparison: Comparison) -> list[dict[str, Any]]:
    return comparison.differences().filter(measure=comparison.leading_measure).to_dicts()


def _difference(comparison: Comparison, row: dict[str, Any]) -> str:
    a, b = (_panel(comparison, row[f"{n}image"], row[f"{n}source"]) for n in ("", "less_"))
    in_a, in_b = (f"in {comparison.letter(panel.version)}" for panel in (a, b))
    if a.version is b.version:
        places = _from(a), f"{_from(b)} {in_b}"
    elif a.source != b.source:
        places = f"{_from(a)} {in_a}", f"{_from(b)} {in_b}"
    else:
        places = (f"{_from(a)} {in_a}" if comparison.has_both_sources else in_a), in_b
    scale, digits, unit, step = {
        "fraction": (100, 1, "%", " points"),
        "ms": (0.001, 2, " s", " s"),
        "fixations": (1, 1, " fixations", " fixations"),
    }[row["unit"]]
    ours, theirs = (
        _rounded(scale * comparison.estimates[panel][row["region"], row["measure"]].value, digits)
        for panel in (a, b)
    )
    size, low, high = (
        None if row[column] is None else _rounded(scale * row[column], digits, signed=True)
        for column in ("value", "verdict_low", "verdict_high")
    )
    doubt = f"likely {low} to {high}" if low else "of unknown certainty"
    claim = _CLAIMS[row["verdict"]].format(*places)
    return f"{row['region']} {claim}: {ours}{unit} against {theirs}{unit} ({size}{step}, {doubt})."


def _share(comparison: Comparison, row: dict[str, Any]) -> str:
    letter = comparison.letter(_panel(comparison, row["image"], row["source"]).version)
    share, low, high, baseline = (
        None if row[column] is None else _rounded(100 * row[column], 1)
        for column in ("value", "low", "high", "baseline")
    )
    doubt = f"{low} to {high}" if low else "one viewer"
    return (
        f"{row['region']} gets {share}% of attention in {letter} ({doubt}); "
        f"its size and place alone would earn {baseline}%."
    )


def _panel(comparison: Comparison, image: str, source: str) -> Panel:
    return next(p for p in comparison.panels if (p.version.name, p.source) == (image, source))


def _from(panel: Panel) -> str:
    return f"from {panel.audience}"


def _rounded(value: float, digits: int, *, signed: bool = False) -> str:
    """Halves round away from zero, as on the page.

    >>> _rounded(0.25, 1), _rounded(-0.25, 1, signed=True), _rounded(-0.01, 1, signed=True)
    ('0.3', '-0.3', '0.0')
    """
    size = math.floor(abs(value) * 10**digits + 0.5) / 10**digits
    sign = ("-" if value < 0 else "+") if signed and size else ""
    return f"{sign}{size:.{digits}f}"
