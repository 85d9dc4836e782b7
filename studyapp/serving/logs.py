"""Keeping participants' ids, and the tokens in their links, out of the server's log."""

import logging
import re
import traceback
from typing import Any

from django.db import DatabaseError, DataError, IntegrityError

#: What follows these in a path is a token, or a pseudonym.
PERSONAL_PART = re.compile(r"(/task/|/dashboard/participants/)[^/\s]+")


class NamelessFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return PERSONAL_PART.sub(r"\1...", super().formatMessage(record))

    def formatException(self, ei: Any) -> str:
        """Say where an error arose, and its kind. Its words may quote what a person sent."""
        kind, error, frames = ei
        is_about_a_row = isinstance(error, IntegrityError | DataError)
        is_about_the_machine = isinstance(error, DatabaseError | OSError) and not is_about_a_row
        words = f": {error}" if is_about_the_machine else ""
        return f"Traceback:\n{''.join(traceback.format_tb(frames))}{kind.__name__}{words}"
