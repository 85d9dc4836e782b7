"""The texts of the worked example and of practice: invented, on a topic that teaches no answer."""

import re
from dataclasses import dataclass
from typing import Any

from protocols import Protocol
from protocols.phrases import Phrase
from protocols.values import column_in
from studyapp.languages import say
from studyapp.languages.language import PLACEHOLDER

LABELS = [Phrase("cooking"), Phrase("sport")]


@dataclass(frozen=True)
class InventedText:
    #: Each word that scores stands as `{name:word}`, so that it is found in a translation too.
    text: str
    label: str
    confidence: float
    rationale: str
    #: Words' scores under each of two methods, strongest first.
    scores: tuple[dict[str, float], dict[str, float]]


WORKED = InventedText(
    Phrase(
        "The {crowd:crowd} {cheered:cheered} a {late:late} {goal:goal} and {then:then} queued for "
        "{hot:hot} {soup:soup} outside."
    ),
    "sport",
    0.74,
    Phrase("A crowd and a goal belong to a match, although soup is food."),
    (
        {"goal": 0.4, "soup": -0.3, "crowd": 0.2, "then": -0.06},
        {"cheered": 0.3, "hot": -0.15, "late": 0.1},
    ),
)
PRACTICE = InventedText(
    Phrase(
        "{beat:Beat} the {eggs:eggs} with the {sugar:sugar,} then {race:race} them into the "
        "{oven:oven} {before:before} the {mixture:mixture} sinks."
    ),
    "cooking",
    0.81,
    Phrase("Eggs, sugar and an oven belong to a recipe, although a race is a sport."),
    (
        {"eggs": 0.4, "oven": 0.25, "race": -0.2, "before": -0.05},
        {"mixture": 0.3, "beat": -0.2, "sugar": 0.15},
    ),
)


def example_records(protocol: Protocol, condition: str) -> list[dict[str, Any]]:
    """Return the records of an `example` phase's trial: two if the condition has two methods."""
    return invented_records(PRACTICE, protocol, condition)


def invented_records(
    source: InventedText, protocol: Protocol, condition: str
) -> list[dict[str, Any]]:
    rules, (text, spans, words) = protocol.condition(condition), _unmarked(say(source.text))
    columns = dict.fromkeys(protocol.columns, say("This will differ from text to text."))
    for question in protocol.questions.values():
        if column := column_in(question.key):
            columns[column] = question.invented_key(source.label)
    if rules.prose_column:
        columns[rules.prose_column] = say(source.rationale)
    return [
        {
            "dataset": "invented",
            "model": "invented",
            "method": f"invented-{number}",
            "text_id": "invented",
            "text": text,
            "spans": spans,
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


def _unmarked(marked: str) -> tuple[str, list[tuple[int, int]], list[str]]:
    """Return the plain text, each word's span, and each word's name or ""."""
    text, spans, names = "", [], []
    for piece in re.finditer(rf"{PLACEHOLDER.pattern}|[^\s{{]+|\s+", marked):
        word = piece[2] or piece[0]
        if not word.isspace():
            spans.append((len(text), len(text) + len(word)))
            names.append(piece[1] or "")
        text += word
    return text, spans, names
