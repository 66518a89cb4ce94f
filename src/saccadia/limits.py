"""The largest inputs accepted. Anything larger is refused before memory is allocated."""

MAX_PIXELS = 250_000_000
MAX_SIDE_DEG = 2_000
MAX_FIELD_DEG2 = 20_000
MAX_VIEWERS = 100_000
MAX_FIXATIONS = 10_000  # in one simulated scanpath
MAX_SECONDS = 1_000
MAX_TABLE_ROWS = 20_000_000
