"""Texts and a classifier in, explanations out."""

from explain.record import Record, read_records, text_id

__all__ = ["Record", "read_records", "text_id"]
