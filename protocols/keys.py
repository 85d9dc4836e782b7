"""The right answer to a question."""

from typing import TYPE_CHECKING, Any

from protocols.file_numbers import number_reader
from protocols.numerals import written
from protocols.records import Record
from protocols.values import column_in

if TYPE_CHECKING:
    from protocols.question import Question


def confidence_rises(confidence: Any, confidence_after: Any) -> Any:
    """Return whether deleting the uncertain words raised the model's confidence.

    `confidence` is on the whole text, and `confidence_after` on the text without those words.
    Both are floats, or both are arrays.
    """
    return confidence_after > confidence


def key_of(question: "Question", record: Record | None) -> str | None:
    """Return the right answer to `question` on the text of `record`, as it would be stored.

    The result is None where there is no right answer. Only a comprehension check has one without
    a record.

    >>> from protocols import builtin
    >>> key_of(builtin("decision").questions["final"], {"gold_label": "positive"})
    'positive'
    """
    if question.key is None or record is None:
        return question.correct
    if column := column_in(question.key):
        cell = (record.get("columns") or {}).get(column, "").strip()
        number = number_reader()(cell) if question.is_numeric else None
        return (cell or None) if number is None else written(number)
    if question.key == "confidence_rises":
        if record["confidence_after"] is None:
            return None
        return "yes" if confidence_rises(record["confidence"], record["confidence_after"]) else "no"
    return record["gold_label" if question.key == "gold" else "predicted_label"]
