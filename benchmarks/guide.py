"""Rewriting the measured tables in the report's guide."""

import re
from pathlib import Path

GUIDE = Path(__file__).parents[1] / "docs/guides/report.md"


def rewrite_table(rows):
    """Replace the table whose first cell is that of `rows`, and print it."""
    head, *body = (f"| {' | '.join(row)} |\n" for row in rows)
    table = "".join([head, "|---" * (head.count("|") - 1) + "|\n", *body])
    old = re.search(rf"(?m)^\| {rows[0][0]} \|.*\n(\|.*\n)*", text := GUIDE.read_text("utf-8"))
    GUIDE.write_text(text.replace(old[0], table), "utf-8")
    print(table)
