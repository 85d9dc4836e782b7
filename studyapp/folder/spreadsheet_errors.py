"""A spreadsheet's errors, which `analysis` needs too and so are kept in `protocols`."""

from protocols.spreadsheet_errors import SPREADSHEET_ERRORS

__all__ = ["SPREADSHEET_ERRORS"]
