"""Eye trackers' exports as fixation tables."""

from saccadia.data.trackers.conversion import read_exports
from saccadia.data.trackers.display import Display

__all__ = ["Display", "read_exports"]
