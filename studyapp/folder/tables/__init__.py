"""The one reader of users' tables: texts, annotations and platforms' exports."""

from studyapp.folder.tables.reader import read_table

__all__ = ["read_table"]
