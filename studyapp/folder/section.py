"""The tables of study.toml are read as those of a protocol are."""

from protocols.section import Section

__all__ = ["Section"]
