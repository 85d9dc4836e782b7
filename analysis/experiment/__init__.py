"""The answers to any protocol: checks, measures, comparisons and planned power."""
