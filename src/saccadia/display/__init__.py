"""Pictures, plots, animations and the report."""
