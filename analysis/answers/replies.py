"""A question's `answer` cells, read as its type demands. An empty one gives None."""

import json
import re
from collections.abc import Callable, Sequence

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed
from analysis.answers.options import read_options, separated
from protocols import Question, options_of
from protocols.answers import number_wanted
from protocols.file_numbers import number_reader
from protocols.numerals import written

TIE = "tie"


def read_column(column: pd.Series, question: Question, written_as: str, name: str) -> pd.Series:
    """Read the cells of any question but a label or a side. See `read_options` for the rest."""
    if question.type == "number":
        read = number_reader(column.unique())
        return parsed(column, lambda text: number(question, text, read))
    if question.type == "words":
        return parsed(column, word_indices)
    if question.type == "text":
        return parsed(column, lambda text: text or None)
    options = options_of(question, ())
    return read_options(column, options, several=question.several, written_as=written_as, name=name)


def read_sides(column: pd.Series, methods: Sequence[str]) -> pd.Series:
    """`methods` are those that the condition shows side by side."""
    return read_options(column, {method: method for method in methods} | {TIE: "neither"})


def number(question: Question, text: str, read: Callable[[str], float | None]) -> str | None:
    if cells.folded(text) in cells.BLANKS:
        return None
    value, low, high = read(text), question.min, question.max
    if value is None or (low is not None and value < low) or (high is not None and value > high):
        raise ValueError(
            f"is {text[:80]!r}; give {number_wanted(question)}, without thousands separators"
        )
    return written(value)


def word_indices(text: str) -> str | None:
    if cells.folded(text) in cells.BLANKS:
        return None
    listed = cells.label_list(text) if text.startswith("[") else separated(text)
    parts = [cells.folded(part) for part in listed]
    if not all(re.fullmatch(r"[0-9]{1,9}", part) for part in parts):
        raise ValueError(f"is {text[:80]!r}; give the words' indices, such as [0, 4]")
    return json.dumps(sorted(set(map(int, parts))))


def top_words(text: str) -> dict[str, frozenset[int]]:
    try:
        found = json.loads("{}" if cells.folded(text) in cells.BLANKS else text)
        return {method: frozenset(map(int, words)) for method, words in found.items()}
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ValueError(f'is {text[:80]!r}; give JSON, such as {{"loo": [0, 4]}}') from None
