"""Sentences for participants, kept apart from their values so that they can be translated."""

from collections.abc import Iterable
from typing import Self


class Phrase(str):
    """An English sentence that remembers the `pattern` and `values` that it was made from."""

    pattern: str
    values: dict[str, object]

    def __new__(cls, pattern: str, **values: object) -> Self:
        phrase = super().__new__(cls, pattern.format_map(values) if values else pattern)
        phrase.pattern, phrase.values = pattern, values
        return phrase


class Verbatim(str):
    """Words of a dataset, which are shown as they are even where a translation would fit."""


def joined(separator: str, texts: Iterable[str]) -> Phrase:
    """Join `texts` into one phrase, in which each that is a `Phrase` is still translated."""
    values = {f"part{place}": text for place, text in enumerate(texts)}
    pattern = separator.join(f"{{{name}}}" for name in values)
    return Phrase(pattern, **values)
