"""The words that people marked, read from either of the two usual notations."""

import json
import re

import numpy as np

from explain.text import Span, Text, clean, joined, parts_of
from explain.units import Units

_LIST = re.compile(r"\s*\[[\d\s,.]*\]\s*|\s*\[(\s*(true|false)\s*,?)+\]\s*")


def marked_units(whole: Text, cut: Text, rationale: str, units: Units) -> list[bool]:
    """Return whether `rationale`, written for the `whole` text, marks each unit of `cut`."""
    if not isinstance(rationale, str):
        raise ValueError(f"a rationale must be a string, not {type(rationale).__name__}")
    if _LIST.fullmatch(rationale) and clean(rationale) != whole:
        marks = _from_list(whole, rationale, units)
    else:
        marks = _from_stars(joined(whole), clean(rationale))
    # Each part of a pair is cut at its own end.
    starts = 0, len(parts_of(whole)[0]) + 1
    kept = zip(starts, parts_of(cut), strict=False)
    marks = np.concatenate([marks[start : start + len(part) + 1] for start, part in kept])
    return [bool(marks[start:end].any()) for start, end in units.spans(cut)]


def _from_list(text: Text, rationale: str, units: Units) -> np.ndarray:
    try:
        flags = json.loads(rationale)
    except json.JSONDecodeError as error:
        raise ValueError(f"the rationale is not a JSON list ({error.msg})") from None
    if not set(flags) <= {0, 1}:
        raise ValueError("the rationale's list must hold a 0 or a 1 for each word, not positions")
    words = Units("word", units.word_pattern).spans(text)
    spans: list[Span] = words if len(flags) == len(words) else units.spans(text)
    if len(flags) != len(spans):
        raise ValueError(
            f"the rationale has {len(flags)} marks for the text's {len(words)} words; give one a "
            "word, or the text again with *stars* round the marked words"
        )
    marks = np.zeros(len(joined(text)), dtype=bool)
    for (start, end), flag in zip(spans, flags, strict=True):
        marks[start:end] = flag
    return marks


def _from_stars(text: str, starred: str) -> np.ndarray:
    """Mark the characters between stars. A star that the text itself has is no mark."""
    marks = np.zeros(len(text), dtype=bool)
    place, inside = 0, False
    for character in starred:
        if character not in "* " and text[place : place + 1].isspace():
            place += 1
        if character == text[place : place + 1].replace("\n", " "):
            marks[place] = inside
            place += 1
        elif character == "*":
            inside = not inside
        elif character != " ":
            break
    else:
        if inside:
            raise ValueError("the rationale has a star that nothing closes")
        if not text[place:].strip():
            return marks
    raise ValueError(
        f"the rationale differs from the text at {text[max(place - 15, 0) : place + 15]!r}; give "
        "the same text with *stars* round the marked words, or a JSON list of 0 and 1"
    )
