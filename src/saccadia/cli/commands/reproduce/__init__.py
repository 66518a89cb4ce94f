"""Run a paper's experiments, and write its tables and figures."""

COMMANDS = ("wang2011", "raj2005")
