"""A scanpath as an animated GIF or WebP."""

import math
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
from PIL import Image

from saccadia.analysis.pages import lay_out
from saccadia.display.pictures import TYPICAL_DURATION_MS, draw_scanpath, shrink
from saccadia.errors import InputError, check_count
from saccadia.files import FilePath, atomic, claim
from saccadia.images import ImageLike, Pixels, as_pixels, size_of
from saccadia.limits import MAX_FRAME_SIDE_PX, MAX_FRAMES, MAX_PIXELS
from saccadia.scanpath import GAP_MS, Scanpath
from saccadia.vision.foveation import foveate

DEFAULT_SIDE = 960
_FRAME_MS = (20, 60_000)  # what both formats can hold, and browsers will honour
_FINAL_PAUSE_MS = 1200
_PALETTE_SAMPLES = 20_000


def animate_scanpath(
    image: ImageLike,
    path: Scanpath,
    out: FilePath,
    *,
    ppd: float | None = None,
    screen: str | None = None,
    foveated: bool = False,
    side: int = DEFAULT_SIDE,
    overwrite: bool = False,
) -> None:
    """Write a looping animation in which the fixations appear in real time.

    A long page shows the screen that is being looked at.

    Args:
        image: A file, a Pillow image, an array or a `LinearImage`.
        path: The scanpath.
        out: The `.gif` or `.webp` file to write.
        ppd: Pixels per degree of visual angle. By default the longer side spans 33°.
        screen: "desktop", "laptop" or "phone": the screen whose width the image fills.
        foveated: Whether each frame is blurred as the eye resolves it.
        side: The most pixels on a frame's longer side.
        overwrite: Whether to replace files other than Saccadia's own unchanged results.
    """
    is_gif = check_animation(out, side)
    pixels = as_pixels(image)
    layout = lay_out(pixels, ppd=ppd, screen=screen)
    path = path[path.on_image(layout.size)]
    check_count("the number of fixations on the image", len(path), 1, MAX_FRAMES)
    scale = min(1, side / max(layout.size[0], layout.screen_height))
    if len(path) * scale**2 * layout.size[0] * layout.screen_height > MAX_PIXELS:
        raise InputError(f"the frames would pass {MAX_PIXELS:,} pixels; choose a smaller side")
    page, small = shrink(pixels, path, scale)
    rows = min(page.height, math.ceil(scale * layout.screen_height))
    page_pixels = np.asarray(page)
    frames: list[tuple[int, Image.Image]] = []
    screen_top = 0
    for count, y in enumerate(path.y, 1):
        if not 0 <= y - screen_top < layout.screen_height:  # the last two screens may overlap
            screen_top = layout.tops[int(y // layout.screen_height)]
        top = min(int(scale * screen_top), page.height - rows)
        so_far = Scanpath(small.x, small.y - top, small.duration_ms)[:count]
        view: Pixels = page_pixels[top : top + rows]
        if foveated:
            gaze = np.clip(so_far.xy[-1], 0, np.subtract(size_of(view), 1))
            view = foveate(view, gaze, scale * layout.ppd)
        frames.append((top, draw_scanpath(view, so_far)))
    durations = np.nan_to_num(path.duration_ms, nan=TYPICAL_DURATION_MS) + GAP_MS
    if path.has_onsets:
        durations[:-1] = np.where(
            np.diff(path.onset_ms) > 0, np.diff(path.onset_ms), durations[:-1]
        )
    durations = np.clip(durations, *_FRAME_MS)
    durations[-1] += _FINAL_PAUSE_MS
    runs = [[frame for _, frame in run] for _, run in groupby(frames, itemgetter(0))]
    first, *others = chain.from_iterable(map(_in_one_palette, runs) if is_gif else runs)
    encoding = {"optimize": False} if is_gif else {"quality": 85, "method": 1}
    timing = {"duration": durations.round(-1).astype(int).tolist(), "loop": 0}
    with claim(out, overwrite=overwrite), atomic(out) as partial:
        first.save(partial, save_all=True, append_images=others, **timing, **encoding)


def check_animation(out: FilePath, side: int) -> bool:
    """Check an animation's name and size; return whether it is a GIF."""
    check_count("side", side, 16, MAX_FRAME_SIDE_PX)
    if (suffix := Path(out).suffix.lower()) not in (".gif", ".webp"):
        raise InputError(f"cannot write an animation to {out}; end the name in .gif or .webp")
    return suffix == ".gif"


def _in_one_palette(frames: list[Image.Image]) -> list[Image.Image]:
    """Frames of one screen in shared colours, so that what stands still does not flicker."""
    step = max(1, math.isqrt(frames[-1].width * frames[-1].height // _PALETTE_SAMPLES))
    sample = Image.fromarray(np.asarray(frames[-1])[::step, ::step])
    palette = sample.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=500)
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
