"""Scored annotations in, the DataFrames of the report out: one kind of table a file."""
