"""A study's design: who sees what, what it pays and costs, and freezing that at `publish`."""
