"""One `answer` cell, read as its question's type demands. An empty one gives None."""

import json
import re
from collections.abc import Callable, Mapping, Sequence

from analysis import cells
from protocols import Question, options_of
from protocols.answers import number_wanted
from protocols.numerals import read_number, written

Reader = Callable[[str], str | None]
TIE = "tie"


def reader(question: Question, methods: Sequence[str]) -> Reader:
    """`methods` are those that the condition shows side by side. Labels are read by dataset."""
    if question.type == "side":
        return option_reader({method: method for method in methods} | {TIE: "neither"})
    if question.type == "number":
        return lambda text: number(question, text)
    if question.type == "words":
        return word_indices
    if question.type == "text":
        return lambda text: text or None
    options = options_of(question, ())
    return several_reader(options) if question.several else option_reader(options)


def option_reader(options: Mapping[str, str]) -> Reader:
    """Survey tools export an option's wording as often as its value."""
    spellings = {cells.folded(wording): value for value, wording in options.items()}
    spellings |= {cells.folded(value): value for value in options}
    if options.keys() == {"yes", "no"}:
        spellings = {"true": "yes", "false": "no"} | spellings

    def read(text: str) -> str | None:
        if text in options:
            return text
        if cells.folded(text) not in spellings.keys() | cells.BLANKS:
            raise ValueError(f"is {text[:80]!r}; give {cells.either(list(options)[:20])}")
        return spellings.get(cells.folded(text))

    return read


def several_reader(options: Mapping[str, str]) -> Reader:
    read_one = option_reader(options)
    whole = {cells.folded(text) for pair in options.items() for text in pair}

    def read(text: str) -> str | None:
        parts = [text] if cells.folded(text) in whole else listed(text)
        chosen = {read_one(part) for part in parts}
        values = [value for value in options if value in chosen]
        return json.dumps(values, ensure_ascii=False) if values or text == "[]" else None

    return read


def listed(text: str) -> list[str]:
    """A JSON list, or the values between the separators that survey tools use."""
    if text.startswith("["):
        return cells.label_list(text)
    return [part.strip() for part in re.split(r"[,;|]", text)]


def number(question: Question, text: str) -> str | None:
    if cells.folded(text) in cells.BLANKS:
        return None
    # pandas and R write small and large numbers with an exponent.
    is_scientific = re.fullmatch(r"-?\d(\.\d+)?[eE][-+]?\d\d?", text)
    value = float(text) if is_scientific else read_number(text)
    low, high = question.min, question.max
    if value is None or (low is not None and value < low) or (high is not None and value > high):
        raise ValueError(
            f"is {text[:80]!r}; give {number_wanted(question)}, without thousands separators"
        )
    return written(value)


def word_indices(text: str) -> str | None:
    if cells.folded(text) in cells.BLANKS:
        return None
    parts = [cells.folded(part) for part in listed(text)]
    if not all(re.fullmatch(r"[0-9]{1,9}", part) for part in parts):
        raise ValueError(f"is {text[:80]!r}; give the words' indices, such as [0, 4]")
    return json.dumps(sorted(set(map(int, parts))))


def top_words(text: str) -> dict[str, frozenset[int]]:
    try:
        found = json.loads("{}" if cells.folded(text) in cells.BLANKS else text)
        return {method: frozenset(map(int, words)) for method, words in found.items()}
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ValueError(f'is {text[:80]!r}; give JSON, such as {{"loo": [0, 4]}}') from None
