"""The largest inputs accepted. Anything larger is refused before memory is allocated."""

# Images and their geometry
MAX_PIXELS = 250_000_000
MAX_SIDE_DEG = 2_000
MAX_FIELD_DEG2 = 20_000
MAX_SCREENS = 500  # of one long page

# Simulation
MAX_VIEWERS = 100_000
MAX_FIXATIONS = 10_000  # in one simulated scanpath
MAX_SECONDS = 1_000
MAX_WORKERS = 1_024

# The papers' models
MAX_SITES = 400_000  # of raj2005's lattice
MAX_RESPONSES = 32_000_000  # wang2011's filters × sites
MAX_WORKING_PPD = 120
MAX_WORKING_PIXELS = 16_000_000
MAX_DECAY = 20
MAX_FILTER_SIDE_PX = 32
MAX_PATCH_VALUES = 100_000_000  # in all the patches that filters are learned from

# Tables
MAX_TABLE_ROWS = 20_000_000
MAX_TABLE_BYTES = 2_000_000_000
MAX_PREAMBLE_LINES = 200

# Scoring
MAX_SAMPLES = 1_000  # simulated scanpaths per image
MAX_SCORED_GROUPS = 50
MAX_COMPARED_FIXATIONS = 5_000  # in one scanpath; costs grow with its square or cube
MAX_PAIRS = 100_000_000
MAX_GRID_SIDE = 1_000
MAX_STRING_LENGTH = 20_000  # of one path, once cells are repeated by duration

# One comparison and its report
MAX_VERSIONS = 100
MAX_TOTAL_PIXELS = 2 * MAX_PIXELS
MAX_LOOKS = 2_000_000
MAX_REGIONS = 1_000  # on one image
MAX_CORNERS = 1_000

# Animations and compressed files
MAX_FRAMES = 500
MAX_FRAME_SIDE_PX = 4_096
MAX_ENCODED_SIDE_PX = {"jpeg": 65_500, "webp": 16_383, "avif": 16_384}

# Web pages, and the local page that takes designs
MAX_LOADING_S = 30  # for each step of drawing a page
MAX_UPLOAD_BYTES = 200_000_000  # in one drop
MAX_UPLOAD_FILES = 2_000
MAX_SERVED_VERSIONS = 12

# Clips
MAX_CLIP_SIDE_PX = 8_192
MAX_CLIP_SECONDS = 86_400
MAX_REPORT_CLIP_SECONDS = 600  # of all the clips in one report, which holds them
