"""A protocol's measures, the list of its planned tests, their results and their power."""
