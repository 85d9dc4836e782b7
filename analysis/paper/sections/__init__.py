"""The report's optional sections, which show the paper's tables."""
