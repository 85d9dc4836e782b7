"""The texts of the worked example and of practice: invented, on a topic that teaches no answer."""

import re
from dataclasses import dataclass, field
from typing import Any

from explain.prose import labelled, struck
from protocols import Condition, Protocol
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
    #: From each label to its wording, where the text is a question with options of its own.
    options: dict[str, str] = field(default_factory=dict)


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
WORKED_QUESTION = InventedText(
    Phrase("What does a {tennis:tennis} {player:player} {hit:hit} the {ball:ball} with?"),
    "B",
    0.74,
    Phrase("Tennis is played with a racket. The other two belong in a kitchen."),
    ({"tennis": 0.4, "ball": 0.2, "player": -0.1}, {"hit": 0.3, "ball": -0.15}),
    {"A": Phrase("A whisk"), "B": Phrase("A racket"), "C": Phrase("A ladle")},
)
PRACTICE_QUESTION = InventedText(
    Phrase("Where is {fresh:fresh} {bread:bread} {usually:usually} {baked:baked?}"),
    "C",
    0.81,
    Phrase("Baking needs dry heat, which only the oven gives."),
    ({"baked": 0.4, "bread": 0.25, "usually": -0.1}, {"bread": 0.3, "fresh": -0.2}),
    {"A": Phrase("In a fridge"), "B": Phrase("In a sink"), "C": Phrase("In an oven")},
)


def example_records(protocol: Protocol, condition: str) -> list[dict[str, Any]]:
    """Return the records of an `example` phase's trial: two if the condition has two methods."""
    source = PRACTICE_QUESTION if protocol.has_own_options else PRACTICE
    return invented_records(source, protocol, condition)


def invented_records(
    source: InventedText, protocol: Protocol, condition: str
) -> list[dict[str, Any]]:
    rules, (text, spans, words) = protocol.condition(condition), _unmarked(say(source.text))
    options = {label: say(wording) for label, wording in source.options.items()}
    records: list[dict[str, Any]] = [
        {
            "dataset": "invented",
            "model": "invented",
            "method": f"invented-{number}",
            "text_id": "invented",
            "text": text,
            "spans": spans,
            "labels": list(options) or LABELS,
            "gold_label": source.label,
            "predicted_label": source.label,
            "confidence": source.confidence,
            "scores": [scores.get(word, 0.0) for word in words],
            "important": [words.index(word) for word, score in scores.items() if score > 0],
            "uncertain": [words.index(word) for word, score in scores.items() if score < 0],
            "confidence_after": (1 + source.confidence) / 2,
            "columns": _columns(source, protocol, rules),
            **({"options": options} if options else {}),
        }
        for number, scores in enumerate(source.scores[: len(rules.methods) or 1])
    ]
    for record, method in zip(records, rules.methods, strict=False):
        if method in protocol.prose_methods:
            record |= {"method": method, "prose": _prose(source, record, method), "scores": None}
            record |= {"important": [], "uncertain": []}
    return records


def _prose(source: InventedText, record: dict[str, Any], method: str) -> str:
    other = next(label for label in record["labels"] if label != source.label)
    if method == "counterfactual":
        marked = struck(record["text"], record["spans"], sorted(record["important"]))
        return labelled(marked, say(source.options.get(other, other)))
    if method == "similar":
        label = say(source.options.get(source.label, source.label))
        return labelled(say("This will differ from text to text."), label)
    return say(source.rationale)


def _columns(source: InventedText, protocol: Protocol, rules: Condition) -> dict[str, str]:
    """Fill each column with what its use calls for. The first screen that branches on it is met."""
    screens = [screen for phase in protocol.phases if phase.example for screen in phase.screens]
    cells = {use: values[0] for screen in reversed(screens) for use, values in screen.when.items()}
    for question in protocol.questions.values():
        if question.key and column_in(question.key):
            cells[question.key] = question.invented_key(source.label)
    if rules.prose_column:
        cells[f"column:{rules.prose_column}"] = say(source.rationale)
    if rules.prediction:
        cells[rules.prediction] = source.label
    if rules.confidence:
        cells[rules.confidence] = str(source.confidence)
    other = say("This will differ from text to text.")
    return {name: cells.get(f"column:{name}", other) for name in protocol.columns}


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
