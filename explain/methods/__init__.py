"""Ways to score words: one a file, and one row each in the registry."""
