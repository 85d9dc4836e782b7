"""The explanations of a trial, as plain tables with the fields of explanations.jsonl."""

from collections.abc import Mapping, Sequence
from typing import Any

Record = Mapping[str, Any]
#: A trial's records: none, one, or two in side order.
Records = Sequence[Record]

WORD_KINDS = ("important", "uncertain")


def word_at(record: Record, index: int) -> str:
    """Return the word of the record's text that has this index, counting from 0."""
    start, end = record["spans"][index]
    return record["text"][start:end]


def strongest_first(record: Record) -> list[tuple[int, float]]:
    """Pair the index of each word that scores with its score, as a share of the largest."""
    largest = max(map(abs, record["scores"]))
    shares = [(word, score / largest) for word, score in enumerate(record["scores"]) if score]
    return sorted(shares, key=lambda pair: -abs(pair[1]))
