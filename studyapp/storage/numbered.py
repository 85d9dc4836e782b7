"""Reading a JSON file of our own, which names its format by a number."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from studyapp.errors import StudyError

Contents = TypeVar("Contents")
MOST_BYTES = 100_000_000


def read_numbered(
    path: Path, read: Callable[[Any], Contents], newest: int, fix: str
) -> Contents | None:
    """Parse a file with `read`; None if it is missing. `fix` ends the message for a damaged one."""
    if not path.is_file():
        return None
    try:
        with path.open(encoding="utf-8-sig") as file:
            stored = json.loads(file.read(MOST_BYTES))
        if stored["format"] <= newest:
            return read(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise StudyError(f"{path} {fix}") from None
    raise StudyError(f"A newer secondguess wrote {path}. Upgrade to read it.")
