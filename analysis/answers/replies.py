"""A question's `answer` cells, read as its type demands. An empty one gives None."""

import json
import re
from collections.abc import Sequence

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed
from analysis.answers.options import read_options, separated
from analysis.vocabulary import WITHHELD
from protocols import Question, options_of

TIE = "tie"


def read_column(column: pd.Series, question: Question, written_as: str, name: str) -> pd.Series:
    """Read the cells of any question but a label or a side. See `read_options` for the rest."""
    if question.is_free_text:
        return parsed(column, lambda text: text or None)
    if not question.is_safe_to_publish:
        column = column.replace(WITHHELD, "")
    if question.marks_words:
        return parsed(column, word_indices)
    if question.is_open:
        read = question.cell_reader(column.unique())
        return parsed(column, lambda t: None if cells.folded(t) in cells.BLANKS else read(t))
    options = options_of(question, ())
    return read_options(column, options, several=question.several, written_as=written_as, name=name)


def read_sides(column: pd.Series, methods: Sequence[str]) -> pd.Series:
    """Read which of the `methods` that a condition shows side by side was chosen."""
    return read_options(column, {method: method for method in methods} | {TIE: "neither"})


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
