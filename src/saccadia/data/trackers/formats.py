"""The exports that are tables, each described by its vendor's column names and units."""

from dataclasses import dataclass

from saccadia.data.document import Columns


@dataclass(frozen=True, kw_only=True)
class Format:
    """A table whose columns fill the roles of an `Export`, whose flags it also gives.

    A row is a fixation unless its `kind` or `valid` column says otherwise.
    """

    name: str
    columns: Columns
    required: tuple[str, ...] = ("x", "y")
    duration_unit: str = "ms"
    fractions: bool = False
    on_media: bool = False
    bottom_up: bool = False
    samples: bool = False
    restarts: bool = False


def _positions(*patterns: str) -> Columns:
    return {axis: tuple(name.format(axis.upper()) for name in patterns) for axis in "xy"}


_IMAGE = ("image", "image name", "image file", "stimulus", "picture")
_PRO_LAB = {
    "duration_ms": tuple(
        f"{event} event duration{unit}"
        for event in ("Gaze", "Eye movement")
        for unit in ("", " [ms]", " [μs]")
    ),
    "kind": ("Eye movement type",),
    "order": ("Eye movement type index",),
    "image": ("Presented Media name", "Presented Stimulus name"),
    "subject": ("Participant name",),
    "recording": ("Recording name",),
    "width": ("Recording resolution width", "Recording resolution width [px]"),
    "height": ("Recording resolution height", "Recording resolution height [px]"),
}
_PUPIL_CLOUD = {
    "duration_ms": ("duration [ms]",),
    "order": ("fixation id",),
    "subject": ("recording id",),
    "trial": ("section id",),
}

SMI_EVENTS = Format(
    name="SMI BeGaze events",
    columns={
        **_positions("Location {}"),
        "duration_ms": ("Duration",),
        "kind": ("Event Type",),
        "order": ("Start",),
        "trial": ("Trial",),
    },
    required=("x", "y", "kind", "order"),
    duration_unit="us",
)
OTHER = Format(
    name="table",
    columns={
        **_positions("{}"),
        "duration_ms": ("duration_ms", "duration", "duration [s]"),
        "order": ("index",),
        "image": _IMAGE,
        "subject": ("subject", "participant"),
        "trial": ("trial",),
        "eye": ("eye",),
    },
)
FORMATS = (
    Format(
        name="EyeLink Data Viewer",
        columns={
            **_positions("CURRENT_FIX_{}"),
            "duration_ms": ("CURRENT_FIX_DURATION",),
            "order": ("CURRENT_FIX_INDEX", "CURRENT_FIX_START"),
            "image": _IMAGE,
            "subject": ("RECORDING_SESSION_LABEL", "DATA_FILE"),
            "trial": ("TRIAL_INDEX", "TRIAL_LABEL"),
            "eye": ("CURRENT_FIX_EYE_USED", "EYE_USED"),
        },
        restarts=True,
    ),
    Format(
        name="Tobii Pro Lab",
        columns={**_positions("Fixation point {}", "Fixation point {} [DACS px]"), **_PRO_LAB},
        required=("x", "y", "kind", "order"),
        samples=True,
    ),
    Format(
        name="Tobii Pro Lab",
        columns={
            **_positions("Fixation point {} [MCS norm]"),
            **_PRO_LAB,
            "width": (),
            "height": (),
        },
        required=("x", "y", "kind", "order"),
        fractions=True,
        on_media=True,
        samples=True,
    ),
    Format(
        name="Tobii Studio",
        columns={
            **_positions("MappedFixationPoint{}", "FixationPoint{} (MCSpx)"),
            "duration_ms": ("FixationDuration", "GazeEventDuration"),
            "order": ("FixationIndex",),
            "image": ("MediaName", "StimuliName"),
            "subject": ("ParticipantName",),
            "recording": ("RecordingName",),
        },
        required=("x", "y", "order"),
        on_media=True,
        samples=True,
    ),
    SMI_EVENTS,
    Format(
        name="SMI BeGaze statistics",
        columns={
            **_positions("Fixation Position {} [px]"),
            "duration_ms": ("Event Duration [ms]",),
            "kind": ("Category",),
            "order": ("Event Start Trial Time [ms]", "Index"),
            "image": ("Stimulus",),
            "subject": ("Participant",),
            "trial": ("Trial",),
            "eye": ("Eye L/R",),
        },
    ),
    Format(
        name="Gazepoint",
        columns={
            **_positions("FPOG{}"),
            "duration_ms": ("FPOGD",),
            "valid": ("FPOGV",),
            "order": ("FPOGID",),
            "image": ("MEDIA_NAME",),
            "trial": ("MEDIA_ID",),
        },
        required=("x", "y", "order"),
        duration_unit="s",
        fractions=True,
        samples=True,
    ),
    Format(
        name="Pupil Core",
        columns={
            **_positions("norm_pos_{}"),
            "duration_ms": ("duration",),
            "order": ("id", "fixation_id"),
        },
        required=("x", "y", "duration_ms", "order"),
        fractions=True,
        bottom_up=True,
        samples=True,  # on a surface, there is a row per video frame
    ),
    Format(
        name="Pupil Cloud",
        columns={**_positions("fixation {} [normalized]"), **_PUPIL_CLOUD},
        fractions=True,
    ),
    Format(name="Pupil Cloud", columns={**_positions("fixation {} [px]"), **_PUPIL_CLOUD}),
    OTHER,
)
