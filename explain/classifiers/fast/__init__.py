"""The tuned forward passes, which give a model's own results in less time."""
