"""The trials of an EyeLink recording: their variables, and what was on the screen when."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from saccadia.arrays import Point
from saccadia.data.trackers.display import Rect

_AT_ONCE_MS = 50  # images loaded within this time of each other are parts of one display
_UNSEEN_MS = 100  # an image loaded this close to the recording's end is only being logged
_NUMBER = r"-?\d+(?:\.\d*)?"
_IMAGE = re.compile(rf"(?:!V\s+)?IMGLOAD\s+(\w+)\s+(.+?)((?:[\s,]+{_NUMBER})*)", re.I)
_VARIABLE = re.compile(r"(?:(?:!V\s+)?TRIAL_VAR|var)\s+([^\s=]+)[\s=]*(.*)")
_LISTED = re.compile(r"(?:!V\s+)?TRIAL_VAR_(LABELS|DATA)\s+(.*)")


@dataclass
class Showing:
    """An image from the time it was loaded. Without a name, it is only a display's onset."""

    name: str | None
    onset: float
    mode: str = "CENTER"
    numbers: tuple[float, ...] = ()  # x and y, then any width and height
    offset: float = math.inf
    rect: Rect | None = None  # its width and height are 0 if unknown

    def place(self, size: Point | None, screen_px: Point | None) -> None:
        if self.mode == "FILL" and screen_px:
            self.rect = (0, 0, *screen_px)
        elif self.mode != "FILL" and len(self.numbers) >= 2:
            x, y, *shown = self.numbers
            width, height = shown[:2] if len(shown) > 1 and min(shown) > 0 else size or (0, 0)
            half = 0.5 * (self.mode != "TOP_LEFT")
            self.rect = (x - half * width, y - half * height, width, height)

    def distance(self, x: float, y: float) -> float:
        if self.rect is None or math.isnan(x + y):
            return 0.0
        left, top, width, height = self.rect
        return math.hypot(max(left - x, x - left - width, 0), max(top - y, y - top - height, 0))

    def covers(self, other: "Showing") -> bool:
        """Whether it hides any part of `other`, as it is taken to where their sizes are unknown."""
        if not (self.rect and other.rect and self.rect[2] and other.rect[2]):
            return True
        return all(
            self.rect[axis] < other.rect[axis] + other.rect[axis + 2]
            and other.rect[axis] < self.rect[axis] + self.rect[axis + 2]
            for axis in (0, 1)
        )


@dataclass
class Trial:
    """What a file says from one TRIALID, or one START, to the next."""

    label: str
    begin: float = -math.inf
    end: float = math.inf
    recording_start: float | None = None
    recording_end: float | None = None
    showings: list[Showing] = field(default_factory=list)
    clears: list[float] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    messages: list[tuple[float, str]] = field(default_factory=list)
    fixations: list[int] = field(default_factory=list)

    def hear(self, time: float, text: str, labels: list[str]) -> None:
        """Take in a message. `labels` are the names for lists of values, and last for the file."""
        if image := _IMAGE.fullmatch(text):
            numbers = tuple(map(float, re.findall(_NUMBER, image[3])))
            self.showings.append(Showing(image[2].strip("\"'"), time, image[1].upper(), numbers))
        elif re.match(r"!V\s+CLEAR\b", text):
            self.clears.append(time)
        elif listed := _LISTED.fullmatch(text):
            if listed[1] == "LABELS":
                labels[:] = listed[2].split()
            else:
                self.variables |= zip(labels, listed[2].split(), strict=False)
        elif variable := _VARIABLE.fullmatch(text):
            self.variables[variable[1]] = variable[2]
        else:
            self.messages.append((time, text))
            if text.startswith("TRIAL_RESULT"):
                self.end = min(self.end, time)

    def arrange(self, sizes: Mapping[str, Point], screen_px: Point | None, last: float) -> None:
        """Settle where each image was, and from when until when. Fixations end at `last`."""
        start = self.begin if self.recording_start is None else self.recording_start
        late = last if self.recording_end is None else self.recording_end - _UNSEEN_MS
        if all(showing.onset >= max(late, start + _UNSEEN_MS) for showing in self.showings):
            # Nothing says when these appeared but SYNCTIME, which marks a display's onset.
            onset = next(
                (time for time, text in self.messages if text.startswith("SYNCTIME")), start
            )
            self.showings, self.clears = self.showings or [Showing(None, onset)], []
            for showing in self.showings:
                showing.onset = onset
        self.showings.sort(key=lambda showing: showing.onset)
        for number, showing in enumerate(self.showings):
            showing.place(sizes.get(showing.name or ""), screen_px)
            clears = (time for time in self.clears if time > showing.onset + _AT_ONCE_MS)
            showing.offset = min(clears, default=math.inf)
            for earlier in self.showings[:number]:
                if showing.onset > earlier.onset + _AT_ONCE_MS and showing.covers(earlier):
                    earlier.offset = min(earlier.offset, showing.onset)

    def seen(self, onset: float, end: float, x: float, y: float) -> Showing | None:
        """The nearest image, or the topmost, of those there as a fixation began or soon after."""
        during = [each for each in self.showings if each.onset < end and onset < each.offset]
        if not during:
            return None
        first = max(onset, during[0].onset + _AT_ONCE_MS)
        there = [each for each in during if each.onset <= first]
        return min(reversed(there), key=lambda showing: showing.distance(x, y))
