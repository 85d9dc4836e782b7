"""Export, progress and the report."""
