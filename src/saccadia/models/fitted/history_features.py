"""The names of what `history` computes. `SITE.level` is the index of that feature, and so on."""

from typing import NamedTuple


class _OfSite(NamedTuple):
    # Relative to the current fixation
    rightward: int  # the cosine of the direction to the site
    downward: int  # its sine
    distance: int
    level: int  # 1 along the horizontal, -1 along the vertical
    on_axis: int  # 1 along either
    along_reading: int  # rightward, or leftward in a mirrored image
    acuity: int
    touching: int  # nearness at a radius of 0.4°
    adjacent: int  # at 1°
    near: int  # at 2.5°
    within_reach: int  # at 7°
    same_line: int
    same_column: int
    same_band: int
    # Relative to the earlier fixations
    forward: int  # the cosine of the turn from the last saccade
    in_line: int  # 1 straight on or straight back
    repeat: int  # nearness to where the last saccade, made again, would land
    remembered: int  # Wang's Eq. 1 on acuity
    ever_seen: int  # the same without forgetting
    visits: int
    revisit: int  # nearness to the nearest earlier fixation
    at_previous: int
    near_previous: int
    at_second_previous: int
    near_second_previous: int
    near_start: int


class _OfStep(NamedTuple):
    # The current fixation
    x: int  # from -1 to 1 over the image
    y: int
    x_along_reading: int
    off_centre: int
    handedness: int
    log_number: int  # of the fixations before it
    is_start: int
    is_first: int
    is_second: int
    # The last saccade, and in the same order the one before
    last_log_length: int
    last_rightward: int
    last_downward: int
    last_along_reading: int
    last_is_short: int
    earlier_log_length: int
    earlier_rightward: int
    earlier_downward: int
    earlier_along_reading: int
    earlier_is_short: int
    # The viewer's habits so far
    usual_log_length: int
    short_share: int
    level_share: int
    visits_here: int
    usual_log_duration: int
    previous_log_duration: int
    previous_is_timed: int
    timed_share: int
    # The current fixation's duration
    is_timed: int
    log_duration: int
    brevity: int
    lingering: int


SITE_FEATURES, STEP_FEATURES = len(_OfSite._fields), len(_OfStep._fields)
SITE, STEP = _OfSite(*range(SITE_FEATURES)), _OfStep(*range(STEP_FEATURES))

OF_FOVEATION, OF_MEMORY = slice(0, SITE.forward), slice(SITE.forward, SITE_FEATURES)
OF_PRESENT, OF_PAST = slice(0, STEP.last_log_length), slice(STEP.last_log_length, STEP.is_timed)
OF_DURATION = slice(STEP.is_timed, STEP_FEATURES)
