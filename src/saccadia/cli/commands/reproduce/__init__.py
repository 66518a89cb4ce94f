"""Run a paper's experiments, and write its tables and figures."""
