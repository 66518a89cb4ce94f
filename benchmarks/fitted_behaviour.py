"""How a fitted model behaves on designs and displays that it was never trained on.

Usage: python benchmarks/fitted_behaviour.py MODEL...
"""

import sys
from itertools import product

import numpy as np
from designs import DESIGNS
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter
from timing import show

import saccadia as sc

PPD, PAGE = 42, (1440, 900)
SHIFTS = (0, 0), (3, 0), (6, 0), (0, 3), (0, 6), (2, 2), (4, 4), (6, 6)
VIEWERS = 1000
GREY = 128, 128, 128


def mass(density, box):
    left, top, right, bottom = np.maximum(np.round(box), 0).astype(int)
    return density[top:bottom, left:right].sum()


def landed(points, box):
    return np.all((points >= box[:2]) & (points < box[2:]), axis=1).mean()


def around(x, y, reach):
    return np.array([x - reach, y - reach, x + reach, y + reach])


def box_of(region):
    return np.concatenate([np.min(region.points, axis=0), np.max(region.points, axis=0)])


def swing(values):
    return np.max(values, axis=0) / np.min(values, axis=0)


def first_saccade(viewing):
    viewing.reset()
    viewing.fixate(*viewing.centre)
    return np.exp(viewing.log_density())


def sampled(viewing, fixations, viewers=VIEWERS):
    return np.concatenate(
        [p.xy[1:] for p in viewing.simulate(viewers=viewers, fixations=fixations)]
    )


def shifted_designs(model):
    """The whole design moves, and its regions with it. Each keeps its size in degrees."""
    swings, of_samples = {}, []
    for name, design in DESIGNS.items():
        size = np.round(np.multiply(design.size, PPD / design.ppd)).astype(int)
        pixels = np.asarray(Image.fromarray(design.image(scale=2)).resize(size.tolist()))
        regions = design.regions(scale=PPD / design.ppd)
        boxes, shares, counted = [box_of(region) for region in regions], [], []
        for x, y in SHIFTS:
            moved = np.pad(pixels, [(y, 0), (x, 0), (0, 0)], "edge")[: size[1], : size[0]]
            viewing = model.view(moved, PPD)
            heat = viewing.heatmap()
            shares.append([mass(heat, np.add(box, (x, y, x, y))) for box in boxes])
            if name == "banner":
                points = sampled(viewing, 9, 2 * VIEWERS) - (x, y)
                counted.append([landed(points, box) for box in boxes])
        for region, ratio, share in zip(regions, swing(shares), shares[0], strict=True):
            swings[f"{name} {region.name}, {share:.1%}"] = ratio
        of_samples += list(swing(counted)) if counted else []
    worst, ratios = max(swings, key=swings.get), np.array(list(swings.values()))
    show(f"Shifts: a region's share, worst ({worst})", f"{ratios.max():.3f}×", "target ≤ 1.1×")
    usual = f"{np.median(ratios):.3f}×; {(ratios > 1.1).sum()} of {len(ratios)} over 1.1×"
    show("  the median region", usual)
    show("  the banner's worst, in 16,000 sampled fixations", f"{max(of_samples):.3f}×")


def bar(pen, x, y, colour, angle_deg=90):
    along = np.exp(1j * np.radians(angle_deg))
    corners = x + 1j * y + along * np.array([-30 - 7j, 30 - 7j, 30 + 7j, -30 + 7j])
    pen.polygon([(corner.real, corner.imag) for corner in corners], colour)


def blank(colour=GREY, size=PAGE):
    picture = Image.new("RGB", size, colour)
    return picture, ImageDraw.Draw(picture)


def moving_bar(model):
    """Of two identical bars, one moves."""
    swings = []
    for ground, ink, (left, top) in [(GREY, "white", (1000, 450)), ("white", "black", (963, 311))]:
        masses = []
        for x, y in SHIFTS:
            picture, pen = blank(ground)
            bar(pen, PAGE[0] - left, top, ink)
            bar(pen, left + x, top + y, ink)
            viewing, box = model.view(picture, PPD), around(left + x, top + y, 1.5 * PPD)
            masses.append([mass(viewing.heatmap(), box), landed(sampled(viewing, 3), box)])
        swings.append(swing(masses))
    result = "{:.3f}× in the heatmap, {:.3f}× sampled".format(*np.max(swings, axis=0))
    show("Shifts: a lone bar's mass", result, "target ≤ 1.25×")


def peaks(model):
    """A logo, a word and a button, added to the empty parts of a plain page."""
    font, rng, errors = ImageFont.load_default(22), np.random.default_rng(0), []
    for _ in range(5):
        picture, pen = blank("white")
        places = list(product((240, 720, 1200), (90, 400, 740))) + rng.integers(-40, 40, (9, 2))
        for (x, y), kind in zip(places.tolist(), rng.permutation(9) % 3, strict=True):
            if kind == 0:
                pen.ellipse(around(x, y, 18).tolist(), "#d9480f")
            if kind == 1:
                pen.rounded_rectangle((x - 40, y - 18, x + 40, y + 18), 8, "#1c54d6")
            if kind > 0:
                pen.text((x, y), "Join", "white" if kind == 1 else "black", font, "mm")
        heat = model.heatmap(picture, PPD)
        for x, y in places:
            near = heat[y - 50 : y + 50, x - 60 : x + 60]
            errors.append(
                np.unravel_index(near.argmax(), near.shape)[::-1] - np.array([59.5, 49.5])
            )
    offset = "{:+.1f}, {:+.1f}".format(*np.mean(errors, axis=0))
    result = f"{np.linalg.norm(errors, axis=1).mean():.1f} px (mean offset {offset})"
    show("A peak's distance from a small element's middle", result, "target ≤ 6 px")


def checkerboard(model):
    """What repeats from cell to cell in the log density, on a blank field."""
    viewing, ripples = model.view(blank()[0], PPD), []
    viewing.fixate(*viewing.centre)
    for grid in viewing.heatmap_grid(), viewing.probability_grid():
        rough = (np.log(grid) - gaussian_filter(np.log(grid), 3))[12:-12, 12:-12]
        ripples.append(np.ptp(rough.reshape(len(rough) // 4, 4, -1, 4).mean(axis=(0, 2))))
    result = "{:.1%} in the heatmap, {:.1%} in a saccade".format(*ripples)
    show("Checkerboard on a blank field, peak to trough", result)


def preference(model, pairs):
    """How many times more first saccades go to one box than to another: density, then samples."""
    shares = []
    for (one, box), (other, other_box) in pairs:
        viewings = [model.view(one, PPD)]
        viewings.append(viewings[0] if other is one else model.view(other, PPD))
        shares.append(
            [
                (mass(first_saccade(viewing), place), landed(sampled(viewing, 2, 400), place))
                for viewing, place in zip(viewings, (box, other_box), strict=True)
            ]
        )
    preferred, passed_over = np.mean(shares, axis=0)
    return "{:.1f}× in the density, {:.1f}× sampled".format(*preferred / passed_over)


def faces():
    rng = np.random.default_rng(0)
    for design in DESIGNS.values():
        for region in (r for r in design.regions(scale=2) if r.name == "Face"):
            face = (
                Image.fromarray(design.image(scale=2))
                .crop(box_of(region).tolist())
                .resize((192, 192))
            )
            tiles = np.asarray(face).reshape(6, 32, 6, 32, 3).swapaxes(1, 2).reshape(36, 32, 32, 3)
            mixed = rng.permutation(tiles).reshape(6, 6, 32, 32, 3).swapaxes(1, 2)
            for x in 400, 1040:
                picture, boxes = blank()[0], [around(at, 450, 96) for at in (x, PAGE[0] - x)]
                picture.paste(face, boxes[0].tolist())
                picture.paste(Image.fromarray(mixed.reshape(192, 192, 3)), boxes[1].tolist())
                yield [(picture, box) for box in boxes]


def singletons(usual, odd):
    """33 bars on rings around the start, with and without an odd one."""
    turns = [
        (r, 2 * np.pi * (k + r / 97) / n)
        for r, n in [(150, 6), (280, 11), (400, 16)]
        for k in range(n)
    ]
    places = [(720 + 1.4 * r * np.cos(a), 450 + r * np.sin(a)) for r, a in turns]

    def display(target):
        picture, pen = blank()
        for index, place in enumerate(places):
            bar(pen, *place, *(odd if index == target else usual))
        return picture

    for target in 2, 7, 12, 15, 20, 29:
        box = around(*places[target], 1.5 * PPD)
        yield (display(target), box), (display(None), box)


def measure(model):
    for check in shifted_designs, moving_bar, peaks, checkerboard:
        check(model)
    show(
        "First saccades: a face over its scrambled copy", preference(model, faces()), "target ≥ 2×"
    )
    for job, usual, odd, target in [
        ("red among green", ("#00a000", 90), ("#e00000", 90), 4),
        ("blue among yellow", ("#e0d000", 45), ("#2040ff", 45), 4),
        ("level among upright", ("white", 90), ("white", 0), 2),
        ("45° among upright", ("black", 90), ("black", 45), 2),
    ]:
        show(
            f"  a singleton, {job}",
            preference(model, singletons(usual, odd)),
            f"target ≥ {target}×",
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["lite", "deep"]:
        print(name)
        measure(sc.load_model(name))
