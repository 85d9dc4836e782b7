"""Putting the faults of a TOML file into words."""

import re
import reprlib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from tomllib import TOMLDecodeError

from pydantic_core import ErrorDetails

from protocols import limits
from protocols.section import Section

SYNTAX_FIXES = {
    "[“”‘’]": 'Use straight quotes (") around the value.',
    "\u00a0": "Replace the no-break space with an ordinary one.",
    r'"[^"]*\\': "Write a path with /, and other text with a backslash in 'single quotes'.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"=\s*\d+,\d": "Write numbers with a point, and without thousands separators.",
}
#: How alike two names must be, from 0 to 1, for one to be taken as a slip for the other.
NEAR = 0.6
MOST_LISTED = 30


def nearest(typed: str, known: Iterable[str]) -> str | None:
    """Suggest the `known` name that `typed` may be a slip for, or else list the known ones."""
    spelling = {name.lower(): name for name in known}
    if not spelling:
        return None
    cutoff = NEAR if len(spelling) <= MOST_LISTED else 0
    if matches := get_close_matches(typed.lower(), spelling, n=1, cutoff=cutoff):
        return f"the nearest is `{spelling[matches[0]]}`"
    *most, last = (f"`{name[:80]}`" for name in spelling.values())
    return f"use {', '.join(most)} or {last}" if most else f"use {last}"


def syntax(error: TOMLDecodeError, text: str) -> str:
    place = re.search(r"at line (\d+)", str(error))
    if place is None:
        return f"{error}. Close every quote and bracket."
    # tomllib quotes a repeated key in full, however long it is.
    cause = re.sub(r"(?s)^(.{200}).+( \(at line )", r"\1 ...\2", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip()[:200]
    if re.search("overwrite|twice|Duplicate", str(error)):
        fix = "Give each key and each [table] once."
    else:
        fixes = (fix for pattern, fix in SYNTAX_FIXES.items() if re.search(pattern, line))
        fix = next(fixes, 'Write key = value, with text in "quotes".')
    return f"{cause}: `{line}`. {fix}"


def too_much_markdown(text: str) -> str | None:
    """Say which limit a text is over, if it would be slow to show on a page."""
    if text.count("[") > limits.MARKDOWN_BRACKETS:
        return f"has `[` over {limits.MARKDOWN_BRACKETS:,} times, which is the limit. Remove some."
    if len(text) > limits.MARKDOWN_CHARACTERS:
        return f"is over the limit of {limits.MARKDOWN_CHARACTERS:,} characters. Shorten it."
    return None


def described(fault: ErrorDetails, tables: Mapping[str, type[Section]]) -> str:
    """Word one of pydantic's faults, without its place. `tables` holds each heading's keys."""
    if fault["type"] == "unknown_key":
        key = fault["ctx"]["key"][:80]
        homes = [name for name, table in tables.items() if key.lower() in table.model_fields]
        if homes:
            return f"unknown key `{key}`; it belongs under {' or '.join(homes)}"
        return f"unknown key `{key}`; {nearest(key, fault['ctx']['known'])}"
    if fault["type"] in ("model_type", "dict_type"):
        return "should be a table, such as { key = value }"
    if fault["type"] in ("list_type", "tuple_type"):
        return 'should be a list, such as ["a", "b"]'
    if fault["type"] == "missing":
        return "a value is missing"
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if isinstance(fault["input"], dict):
        return message
    return f"{message} (found {reprlib.repr(fault['input'])})"
