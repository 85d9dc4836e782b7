"""The texts of the worked example and of practice: invented, on a topic that teaches no answer."""

import re
from dataclasses import dataclass
from typing import Any

from protocols import Protocol, Question, options_of
from protocols.numerals import written
from protocols.values import column_in

LABELS = ["cooking", "sport"]


@dataclass(frozen=True)
class InventedText:
    text: str
    label: str
    confidence: float
    rationale: str
    #: Words' scores under each of two methods, strongest first.
    scores: tuple[dict[str, float], dict[str, float]]


WORKED = InventedText(
    "The crowd cheered a late goal and then queued for hot soup outside.",
    "sport",
    0.74,
    "A crowd and a goal belong to a match, although soup is food.",
    (
        {"goal": 0.4, "soup": -0.3, "crowd": 0.2, "then": -0.06},
        {"cheered": 0.3, "hot": -0.15, "late": 0.1},
    ),
)
PRACTICE = InventedText(
    "Beat the eggs with the sugar, then race them into the oven before the mixture sinks.",
    "cooking",
    0.81,
    "Eggs, sugar and an oven belong to a recipe, although a race is a sport.",
    (
        {"eggs": 0.4, "oven": 0.25, "race": -0.2, "before": -0.05},
        {"mixture": 0.3, "Beat": -0.2, "sugar,": 0.15},
    ),
)


def example_records(protocol: Protocol, condition: str) -> list[dict[str, Any]]:
    """The records of an `example` phase's one trial: two where the condition has two methods."""
    return invented_records(PRACTICE, protocol, condition)


def invented_records(
    source: InventedText, protocol: Protocol, condition: str
) -> list[dict[str, Any]]:
    rules, words = protocol.condition(condition), source.text.split()
    columns = dict.fromkeys(protocol.columns, "This will differ from text to text.")
    for question in protocol.questions.values():
        if column := column_in(question.key):
            columns[column] = _possible_answer(question, source)
    if rules.prose_column:
        columns[rules.prose_column] = source.rationale
    return [
        {
            "dataset": "invented",
            "model": "invented",
            "method": f"invented-{number}",
            "text_id": "invented",
            "text": source.text,
            "spans": [word.span() for word in re.finditer(r"\S+", source.text)],
            "labels": LABELS,
            "gold_label": source.label,
            "predicted_label": source.label,
            "confidence": source.confidence,
            "scores": [scores.get(word, 0.0) for word in words],
            "important": [words.index(word) for word, score in scores.items() if score > 0],
            "uncertain": [words.index(word) for word, score in scores.items() if score < 0],
            "confidence_after": (1 + source.confidence) / 2,
            "columns": columns,
        }
        for number, scores in enumerate(source.scores[: len(rules.methods) or 1])
    ]


def _possible_answer(question: Question, source: InventedText) -> str:
    if question.type == "label":
        return source.label
    if question.type == "number":
        return written(next(end for end in (question.min, question.max, 1.0) if end is not None))
    return next(iter(options_of(question, [])))
