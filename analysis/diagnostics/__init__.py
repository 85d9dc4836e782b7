"""The evaluation that needs no people."""
