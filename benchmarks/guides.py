"""Keeping the guides' tables at the figures last measured."""

import re
from pathlib import Path

GUIDES = Path(__file__).parents[1] / "docs/guides"


def publish(guide, table, label, *cells):
    """Print a row, and put it in place of the row of that `label` in the table headed `table`."""
    row = f"| {' | '.join([label, *cells])} |".replace("| -", "| −")
    print(f"{table}: {row}", flush=True)
    before = rf"^(\| {re.escape(table)} \|.*\n(?:\|.*\n)*?)\| {re.escape(label)} \|.*"
    text = (GUIDES / guide).read_text("utf-8")
    text, count = re.subn(before, lambda match: match[1] + row, text, count=1, flags=re.M)
    if not count:
        raise LookupError(f"{guide} has no row {label!r} under {table!r}")
    (GUIDES / guide).write_text(text, "utf-8")
