"""Versions of a design side by side, as seen by a model, by recorded people or by both."""

from saccadia.analysis.comparison.result import Comparison, Panel
from saccadia.analysis.comparison.sentences import failures, findings
from saccadia.analysis.comparison.versions import Version
from saccadia.analysis.comparison.viewing import compare
from saccadia.analysis.measures import PEOPLE

__all__ = ["PEOPLE", "Comparison", "Panel", "Version", "compare", "failures", "findings"]
