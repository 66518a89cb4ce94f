"""Whether a model calls the obvious changes to our designs, and leaves their look-alikes alone.

Prints each mistake. For the default model it rewrites the table in the guide, so run it after
region_agreement.py, which sets the model's error. Give a model's name to check another.
"""

import sys
from collections import Counter
from dataclasses import replace

import polars as pl
from designs import CHANGES, DESIGNS
from guide import rewrite_table

from saccadia.analysis.comparison import compare
from saccadia.models import load_model

IS_CALLED = pl.col("verdict").is_in(["more", "less"])


def check(name, design, model):
    """Counts of verdicts. Each version is seen by other viewers, and judged in a report of two."""

    def view(pixels, regions, ppd, seed):
        seen = compare(pixels, regions, model=model, ppd=ppd, seed=seed)
        return replace(seen, screen=design.screen)

    original = view(design.image(), design.regions(), design.ppd, 0)

    def differences(*version):
        return replace(original, panels=original.panels + view(*version).panels).differences()

    counts = Counter()
    for seed, (change, region) in enumerate(design.changes.items(), 1):
        table = differences(design.image(change), design.regions(), design.ppd, seed)
        row = table.filter(region=region, measure="share").row(0, named=True)
        counts.update({change: 1, (change, "called"): int(row["verdict"] == "less")})
        if row["verdict"] != "less":
            print(f"{name}, {change}: {row['verdict']} at {100 * row['value']:+.1f} points")
    for seed, (change, version) in enumerate(design.look_alikes().items(), 10):
        table = differences(*version, seed)
        called, shares = table.filter(IS_CALLED), table.filter(measure="share")
        counts.update({"alike": len(table), ("alike", "called"): len(called)})
        counts.update(shares=len(shares), same=len(shares.filter(verdict="same")))
        for row in called.select("region", "measure", "verdict", "value").rows():
            print(f"{name}, {change}:", *row)
    return counts


if __name__ == "__main__":
    model = load_model(*sys.argv[1:])
    counts = Counter()
    for each in DESIGNS.items():
        counts.update(check(*each, model))
    jobs = {change: change.capitalize() for change in CHANGES}
    jobs["alike"] = "Look-alikes, over all regions and measures"
    rows = [["Designs", "Called"]]
    rows += [[job, f"{counts[key, 'called']} of {counts[key]:,}"] for key, job in jobs.items()]
    rows += [["Look-alikes' shares called `same`", f"{counts['same']} of {counts['shares']}"]]
    print(*rows, sep="\n") if sys.argv[1:] else rewrite_table(rows)
