"""The tables of an evaluation, and their columns."""

from typing import NamedTuple

TABLES = {
    "likelihood": "Next fixation",
    "maps": "Static maps",
    "scanpaths": "Sampled scanpaths",
    "saccades": "Saccade statistics",
}
HIGHER, LOWER, AS_PEOPLE = "↑", "↓", ""  # which way is better


class Column(NamedTuple):
    table: str
    metric: str
    title: str
    better: str
    decimals: int = 3

    @property
    def name(self) -> str:
        return f"{self.table}_{self.metric}"

    @property
    def heading(self) -> str:
        return f"{self.title} {self.better}".strip()


COLUMNS = (
    Column("likelihood", "ig", "IG, bits", HIGHER),
    Column("likelihood", "auc", "AUC", HIGHER),
    Column("likelihood", "nss", "NSS", HIGHER, 2),
    Column("likelihood", "duration", "Duration, nats", HIGHER),
    Column("maps", "auc", "AUC", HIGHER),
    Column("maps", "auc_judd", "AUC-Judd", HIGHER),
    Column("maps", "shuffled_auc", "Shuffled AUC", HIGHER),
    Column("maps", "nss", "NSS", HIGHER, 2),
    Column("maps", "cc", "CC", HIGHER),
    Column("maps", "kl", "KL, nats", LOWER, 2),
    Column("maps", "sim", "SIM", HIGHER),
    Column("maps", "ig", "IG, bits", HIGHER),
    Column("scanpaths", "scanmatch", "ScanMatch", HIGHER),
    Column("scanpaths", "scanmatch_durations", "ScanMatch, durations", HIGHER),
    Column("scanpaths", "multimatch_vector", "MultiMatch vector", HIGHER),
    Column("scanpaths", "multimatch_direction", "MultiMatch direction", HIGHER),
    Column("scanpaths", "multimatch_length", "MultiMatch length", HIGHER),
    Column("scanpaths", "multimatch_position", "MultiMatch position", HIGHER),
    Column("scanpaths", "multimatch_duration", "MultiMatch duration", HIGHER),
    Column("scanpaths", "string_edit", "String edit", LOWER, 2),
    Column("scanpaths", "stde", "STDE", HIGHER),
    Column("scanpaths", "sequence_score", "Sequence score", HIGHER),
    Column("scanpaths", "mean_minimal_deg", "Mean minimal, °", LOWER, 2),
    Column("scanpaths", "hausdorff_deg", "Hausdorff, °", LOWER, 2),
    Column("scanpaths", "dtw_deg", "DTW, °", LOWER, 1),
    Column("scanpaths", "frechet_deg", "Fréchet, °", LOWER, 1),
    Column("scanpaths", "rec", "REC, %", AS_PEOPLE, 1),
    Column("scanpaths", "det", "DET, %", AS_PEOPLE, 1),
    Column("scanpaths", "lam", "LAM, %", AS_PEOPLE, 1),
    Column("scanpaths", "corm", "CORM, %", AS_PEOPLE, 1),
    Column("saccades", "fixations", "Fixations", AS_PEOPLE, 1),
    Column("saccades", "amplitude_deg", "Length, °", AS_PEOPLE, 2),
    Column("saccades", "horizontal", "Horizontal", AS_PEOPLE),
    Column("saccades", "stays", "Stays", AS_PEOPLE),
    Column("saccades", "returns", "Returns", AS_PEOPLE),
    Column("saccades", "duration_ms", "Duration, ms", AS_PEOPLE, 0),
)
