"""Putting the faults of a study.toml into words."""

import re
import reprlib
from collections.abc import Iterable
from difflib import get_close_matches
from tomllib import TOMLDecodeError
from typing import get_args

from pydantic import ValidationError

from studyapp.folder.section import Section

SYNTAX_FIXES = {
    "[“”‘’]": 'Use straight quotes (") around the value.',
    "\u00a0": "Replace the no-break space with an ordinary one.",
    r'"[^"]*\\': "Write a path with /, and other text with a backslash in 'single quotes'.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"=\s*\d+,\d": "Write numbers with a point, and without thousands separators.",
}


def nearest(typed: str, known: Iterable[str]) -> str | None:
    matches = get_close_matches(typed.lower(), list(known), n=1, cutoff=0)
    return f"the nearest is `{matches[0]}`" if matches else None


def syntax(error: TOMLDecodeError, text: str) -> str:
    place = re.search(r"at line (\d+)", str(error))
    if place is None:
        return f"{error}. Close every quote and bracket."
    line = text.split("\n")[int(place[1]) - 1].strip()[:200]
    if re.search("overwrite|twice|Duplicate", str(error)):
        fix = "Give each key and each [table] once."
    else:
        fixes = (fix for pattern, fix in SYNTAX_FIXES.items() if re.search(pattern, line))
        fix = next(fixes, 'Write key = value, with text in "quotes".')
    return f"{error}: `{line}`. {fix}"


def invalid(error: ValidationError, root: type[Section]) -> str:
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    names = [part for part in fault["loc"] if isinstance(part, str)]
    depth = 2 if names[:1] in (["datasets"], ["models"]) else 1
    if fault["type"] == "unknown_key":
        message = _unknown_key(fault["ctx"]["key"], fault["ctx"]["known"], root)
    elif fault["type"] == "model_type" and depth == 2:
        return f"[{names[0]}] needs a name: write [{names[0]}.NAME] above `{names[1]}`."
    elif fault["type"] in ("model_type", "dict_type"):
        message = "should be a table, such as { key = value }"
    elif fault["type"] == "list_type":
        message = 'should be a list, such as ["a", "b"]'
    elif fault["type"] == "missing":
        message = "a value is missing"
    elif not isinstance(fault["input"], dict):
        message += f" (found {reprlib.repr(fault['input'])})"
    if not names:
        return f"{message}."
    return f"[{'.'.join(names[:depth])}] {'.'.join(names[depth:])}".strip() + f": {message}."


def tables(root: type[Section]) -> dict[str, type[Section]]:
    """Each table's heading, with the class that holds its keys."""
    found = {}
    for name, field in root.model_fields.items():
        named = get_args(field.annotation)
        found[f"[{name}.NAME]" if named else f"[{name}]"] = named[1] if named else field.annotation
    return found  # type: ignore[return-value]


def _unknown_key(key: str, known: list[str], root: type[Section]) -> str:
    homes = [name for name, table in tables(root).items() if key.lower() in table.model_fields]
    advice = f"it belongs under {' or '.join(homes)}" if homes else nearest(key, known)
    return f"unknown key `{key}`; {advice}"
