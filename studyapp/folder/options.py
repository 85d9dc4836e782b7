"""Each item's own options, from a column for each label or from one column of lists."""

import ast
import json
import re
from collections.abc import Mapping
from string import ascii_uppercase

from explain.text import Text, typed
from protocols.spreadsheet_errors import is_empty_cell
from studyapp.errors import StudyError
from studyapp.folder.spelling import label_key

#: Each label with its wording, in order. It is empty for a text with no options of its own.
Options = tuple[tuple[str, str], ...]
#: What tells a table's items apart: the text as typed, with its options if it has any.
ItemKey = Text | tuple[Text, Options]

_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_BARE = r"(?:-?\d[\d.]*+(?:e[+-]?\d+)?|None|nan|True|False)"
_ENTRY = rf"(?:np\.\w+\()?({_QUOTED}|{_BARE})\)?"
# numpy puts no commas between entries, so `ast.literal_eval` would join them into one string.
_PRINTED_LIST = re.compile(
    rf"(?:array\()?[\[(]\s*(?P<entries>(?:{_ENTRY}(?:\s*,\s*|\s+|(?=[\])])))*)[\])]"
    r"(?:,\s*dtype=[^)]+\)|\))?"
)


def item_key(text: Text, options: Options) -> ItemKey:
    return (text, options) if options else text


def options_in(place: str, cells: Mapping[str, str], columns: Mapping[str, str] | str) -> Options:
    """Return the options among a row's `cells`, without the empty ones. `place` names the row."""
    if not isinstance(columns, str):
        wordings = {label: cells[column] for label, column in columns.items()}
    elif (entries := _entries(cells[columns])) is None:
        raise StudyError(
            f"{place}, column `{columns}`: {cells[columns][:40]!r} is not a list. Write the "
            'options as in ["Paris", "Rome"], or give `options` a column for each label.'
        )
    elif len(entries) > len(ascii_uppercase):
        raise StudyError(f"{place} has {len(entries)} options. Keep at most 26, for A to Z.")
    else:
        wordings = dict(zip(ascii_uppercase, entries, strict=False))
    options = tuple((label, kept) for label, each in wordings.items() if (kept := typed(each)))
    if len(options) < 2:
        raise StudyError(f"{place} has fewer than two options. Add some, or delete the row.")
    return options


def flaw_of(options: Options, right: str) -> str | None:
    """Say why nobody can fairly be asked to find the `right` one of `options`; None if they can."""
    wordings = [wording for _, wording in options]
    if any(map(is_empty_cell, wordings)):
        return "an option that is a spreadsheet's error"
    if options and wordings.count(dict(options)[right]) > 1:
        return "another option worded just as the right one"
    return None


def labels_among(
    path: str, column: str, rows: Mapping[int, tuple[str, Options]], *, is_list: bool
) -> dict[int, str]:
    """Return the label that each cell names. `rows` maps a line to its cell and its options.

    The cells are all keys, all wordings or, where the options are a list, all positions from 0.
    """
    ways = ["keys", "wordings", "positions from 0"][: 3 if is_list else 2]
    read = {way: {line: _label(way, *row) for line, row in rows.items()} for way in ways}
    labels = {way: {line: label for line, label in read[way].items() if label} for way in ways}
    best = max(ways, key=lambda way: len(labels[way]))
    if unread := [line for line in rows if line not in labels[best]]:
        cell, options = rows[unread[0]]
        keys = ", ".join(label for label, _ in options)
        others = f" Other lines hold the options' {best}." if labels[best] else ""
        raise StudyError(
            f"{path}: line {unread[0]}, column `{column}`: {cell[:40]!r} names none of that row's "
            f"options ({keys}).{others} Write the whole column one way: as {' or as '.join(ways)}."
        )
    for way in (way for way in ways if len(labels[way]) == len(rows)):
        if differing := [line for line in rows if labels[way][line] != labels[best][line]]:
            line = differing[0]
            raise StudyError(
                f"{path}: column `{column}` could hold the options' {best} or their {way}: on line "
                f"{line}, {rows[line][0][:40]!r} would be {labels[best][line]} or "
                f"{labels[way][line]}. Write the column in a way that no option is worded: as "
                f"{'positions from 0, or ' if is_list and best == 'keys' else ''}the keys of "
                "`options`."
            )
    return labels[best]


def is_a_wording(cell: str, options: Options) -> bool:
    return _label("wordings", cell, options) is not None


def _label(way: str, cell: str, options: Options) -> str | None:
    if way == "keys":
        names = [label for label, _ in options]
    elif way == "wordings":
        names = [wording for _, wording in options]
    else:
        names = [str(ascii_uppercase.index(label)) for label, _ in options]
    # "CO" and "Co" can both be options, so letter case is ignored only if it decides nothing.
    if typed(cell) in names:
        return options[names.index(typed(cell))][0]
    alike = {name for name in names if label_key(name) == label_key(cell)}
    return options[names.index(alike.pop())][0] if len(alike) == 1 else None


def _entries(cell: str) -> list[str] | None:
    """Read a list as JSON, Python or numpy writes it; None if the cell holds no flat list."""
    try:
        entries = json.loads(cell, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        if not (printed := _PRINTED_LIST.fullmatch(cell)):
            return None
        try:
            entries = [_value(each) for each in re.findall(_ENTRY, printed["entries"])]
        except (SyntaxError, ValueError):
            return None
    if not isinstance(entries, list) or any(isinstance(each, list | dict) for each in entries):
        return None
    return ["" if each is None else str(each) for each in entries]


def _value(printed: str) -> str | None:
    if printed in ("None", "nan"):
        return None
    return ast.literal_eval(printed) if printed[0] in "'\"" else printed
