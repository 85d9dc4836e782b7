"""The blocks that a report is made of, rendered as a page, CSV, LaTeX, PDF and terminal text."""
