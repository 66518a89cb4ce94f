"""The report: one page that holds its own pictures, data, styles and scripts."""

import math
from pathlib import Path

import jinja2

from saccadia import __version__
from saccadia.analysis.accuracy import measured_accuracy
from saccadia.analysis.comparison import Comparison
from saccadia.analysis.measures import FIXATIONS_PER_S
from saccadia.analysis.pages import SCREENS
from saccadia.display.report.payload import payload
from saccadia.scanpath import GAP_MS

_FOLDER = Path(__file__).parent
# In order: each script may use those before it as it loads.
_SCRIPTS = (
    *("base", "statistics", "verdicts", "regions", "history", "editing", "words", "findings"),
    *("maps", "spots", "replay", "pictures", "leads", "outlines", "drawing", "keyboard", "editor"),
    *("table", "saving", "snapshot", "controls"),
)
_STYLES = ("page", "controls", "pictures", "leads", "overlays", "table", "print")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_report(comparison: Comparison, *, title: str | None = None) -> str:
    """The report's HTML."""
    versions, model = comparison.versions, comparison.model
    names = [version.name for version in versions]
    return _TEMPLATES.get_template("page.html").render(
        comparison=comparison,
        title=title or (" and ".join(names) if len(names) < 3 else f"{len(names)} images"),
        lettered=[(comparison.letter(version), version) for version in versions],
        simulated=_viewers(comparison, recorded=False),
        recorded=_viewers(comparison, recorded=True),
        scrolls=any(version.layout.scrolls for version in versions),
        preset=SCREENS[comparison.screen][0] if comparison.screen else None,
        parameters=_shareable(model.parameters if model else {}),
        accuracy=measured_accuracy(model) if model else [],
        is_trusted=math.isfinite(comparison.model_error[comparison.leading_measure]),
        alike=any(panel.looks.are_alike for panel in comparison.panels if not panel.is_recorded),
        fixations_per_s=FIXATIONS_PER_S,
        gap_ms=GAP_MS,
        version=__version__,
        data=payload(comparison),
        styles=_joined(_STYLES, "css"),
        scripts=_joined(_SCRIPTS, "js"),
    )


def _viewers(comparison: Comparison, *, recorded: bool) -> str:
    """The number of recorded or of simulated viewers per image, as a range if it varies."""
    panels = [panel for panel in comparison.panels if panel.is_recorded == recorded]
    seen: dict[object, list[str]] = {}
    for panel in panels:
        seen.setdefault(panel.version, []).extend(panel.looks.people)
    counts = sorted({len(set(people)) for people in seen.values()})
    return " to ".join(f"{count:,}" for count in counts[:1] + counts[1:][-1:])


def _shareable(parameters: dict[str, object]) -> dict[str, object]:
    """The parameters that are set, with files named but not located, since reports get mailed."""
    return {
        name: Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
        for name, value in parameters.items()
        if value is not None
    }


def _joined(names: tuple[str, ...], kind: str) -> str:
    return "\n".join((_FOLDER / kind / f"{name}.{kind}").read_text("utf-8") for name in names)
