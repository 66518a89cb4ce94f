"""`saccadia simulate` from file to pictures, against starting Python and decoding the same file."""

import sys
import tempfile
from pathlib import Path

from PIL import Image
from timing import data_folder, run_measured, show

CASES = [
    ("a thumbnail", (160, 120), []),
    ("800×600", (800, 600), []),
    ("800×600, 1,000 viewers", (800, 600), ["--viewers", 1000]),
    ("4K", (3840, 2160), []),
    ("48 megapixels", (8000, 6000), []),
    ("48 megapixels, no pictures", (8000, 6000), ["--no-pictures"]),
    ("108 megapixels", (12000, 9000), []),
    ("a page of 1440×14400", (1440, 14400), []),
    ("800×600, deep", (800, 600), ["--model", "deep"]),
]
DECODE = "import sys, numba, PIL.Image; PIL.Image.open(sys.argv[1]).load()"

if __name__ == "__main__":
    photo = Image.open(data_folder() / "osie" / "stimuli" / "1001.jpg")
    with tempfile.TemporaryDirectory() as folder:
        image, out = Path(folder) / "image.jpg", Path(folder) / "out"
        for name, size, options in CASES:
            photo.resize(size).save(image, quality=90)
            command = sys.executable, "-m", "saccadia", "simulate", image, "--out", out
            seconds, peak = min(run_measured(*command, "--overwrite", *options) for _ in range(2))
            baseline, _ = run_measured(sys.executable, "-c", DECODE, image)
            show(
                f"simulate, {name}", f"{seconds / baseline:.1f}× ({seconds:.1f} s, {peak:,.0f} MB)"
            )
