"""The answers to any protocol: their checks, measures and comparisons, and the power to plan for."""
