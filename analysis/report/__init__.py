"""The report: sections made of blocks, rendered as a page, CSV, LaTeX, PDF and terminal text."""
