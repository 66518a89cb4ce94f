"""Regions' measures for each trial of a study: rows for a mixed model, and means over people."""

from saccadia.analysis.trials.measuring import measure_regions
from saccadia.analysis.trials.result import RegionMeasures

__all__ = ["RegionMeasures", "measure_regions"]
