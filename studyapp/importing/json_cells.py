"""A path into cells that hold JSON, such as `Q0` in jsPsych's `response`."""

import json
from typing import Any

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed
from studyapp.folder import faults
from studyapp.folder.tables.structured import as_text


def at_path(column: pd.Series, path: str) -> pd.Series:
    """Return what each cell holds at `path`, or "". A path that no cell has is refused."""
    known: dict[str, None] = {}

    def read(text: str) -> str:
        if cells.is_missing(text):
            return ""
        try:
            paths = by_path(json.loads(text))
        except (ValueError, RecursionError):
            paths = None
        if paths is None or (not paths and text not in ("null", "{}", "[]")):
            raise ValueError(
                f"is {text[:80]!r}, which is no JSON object or list to find `{path}` in; choose "
                "the rows to read under [where]"
            )
        known.update(dict.fromkeys(paths))
        return as_text(paths.get(path)).strip()

    found = parsed(column, read).astype("str")
    if known and path not in known:
        raise ValueError(f"no cell of {column.name} has `{path}`; {faults.nearest(path, known)}")
    return found


def by_path(value: Any, prefix: str = "") -> dict[str, Any]:
    """Map the path of everything inside `value` to it. A list's places count from 0."""
    if not isinstance(value, dict | list):
        return {}
    paths = {}
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        paths[f"{prefix}{key}"] = inner
        paths |= by_path(inner, f"{prefix}{key}.")
    return paths
