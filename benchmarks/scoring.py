"""The processor time that `per_fixation.csv` adds to `evaluate`.

Needs SACCADIA_DATA. Takes about a minute.
"""

import time
from contextlib import ExitStack, contextmanager
from functools import wraps
from tempfile import TemporaryDirectory
from unittest.mock import patch

from timing import data_folder, show

import saccadia as sc
from saccadia.analysis import likelihood
from saccadia.analysis.scoring import fixations
from saccadia.workflows import batch
from saccadia.workflows.scoring import output

IMAGES = 30
# All that is done only for the file. Durations are scored for the summary too, but count here.
PARTS = (
    (likelihood, "_duration_score"),
    (fixations, "pack"),
    (fixations, "describe"),
    (output, "write_fixation_scores"),
)


@contextmanager
def clocked(spent):
    """Add the seconds in each of `PARTS` to `spent`, with the images scored in this process."""

    def timed(function):
        @wraps(function)
        def call(*arguments):
            start = time.process_time()
            result = function(*arguments)
            spent.append(time.process_time() - start)
            return result

        return call

    with ExitStack() as patches:
        for module, name in PARTS:
            patches.enter_context(patch.object(module, name, timed(getattr(module, name))))
        here = patch.object(
            batch, "run_locally", lambda job, items, *_: batch._run_here(job, items)
        )
        patches.enter_context(here)
        yield


def cost_of_fixations(dataset, model, **options):
    sc.evaluate(dataset.select(dataset.images[:1]), model, **options)
    with TemporaryDirectory() as out, clocked(spent := []):
        start = time.process_time()
        sc.evaluate(dataset, model, out=out, **options)
        total = time.process_time() - start
    added = sum(spent)
    job = f"per_fixation.csv, {model}, {options.get('tables', 'four tables')}"
    show(job, f"+{added / (total - added):.1%} ({added:.2f} of {total:.1f} s)", "target ≤ 10%")


if __name__ == "__main__":
    osie = sc.data.load_dataset(data_folder() / "osie").split("test")
    some = osie.select(osie.images[:IMAGES])
    for model in "uniform", "lite":
        cost_of_fixations(some, model)
        cost_of_fixations(some, model, tables="likelihood")
