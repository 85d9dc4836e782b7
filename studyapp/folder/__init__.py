"""A study's folder: its study.toml, the presets, and users' tables."""
