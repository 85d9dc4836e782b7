"""Sentences for participants, kept apart from their values so that they can be translated."""

from typing import Self


class Phrase(str):
    """An English sentence that remembers the `pattern` and `values` that it was made from."""

    pattern: str
    values: dict[str, object]

    def __new__(cls, pattern: str, **values: object) -> Self:
        phrase = super().__new__(cls, pattern.format_map(values) if values else pattern)
        phrase.pattern, phrase.values = pattern, values
        return phrase
