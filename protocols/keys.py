"""The right answer to a question."""

from collections.abc import Mapping
from typing import Any

from protocols.file_numbers import number_reader
from protocols.numerals import written
from protocols.question import Question
from protocols.values import column_in


def confidence_rises(confidence: Any, confidence_after: Any) -> Any:
    """Whether deleting the uncertain words raised the confidence; for floats or arrays."""
    return confidence_after > confidence


def key_of(question: Question, record: Mapping[str, Any] | None) -> str | None:
    """The stored answer that is right, or None. Only a comprehension check needs no record."""
    if question.key is None or record is None:
        return question.correct
    if column := column_in(question.key):
        cell = (record.get("columns") or {}).get(column, "").strip()
        number = number_reader()(cell) if question.type in ("scale", "number") else None
        return (cell or None) if number is None else written(number)
    if question.key == "confidence_rises":
        if record["confidence_after"] is None:
            return None
        return "yes" if confidence_rises(record["confidence"], record["confidence_after"]) else "no"
    return record["gold_label" if question.key == "gold" else "predicted_label"]
