"""The one reader of fixations, from eye trackers' exports and from tables of any origin."""

from saccadia.data.trackers.conversion import read_exports, read_fixations
from saccadia.data.trackers.display import Display

__all__ = ["Display", "read_exports", "read_fixations"]
