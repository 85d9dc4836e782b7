"""What each question shows and offers. A page is given no fact that its question may not show."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from studyapp.folder.people_keys import Wording

HIGHLIGHTS = {
    "q1": ["important"],
    "q2": ["important"],
    "q3": ["uncertain"],
    "q4": ["uncertain"],
    "q5": ["important", "uncertain"],
}
VALUES = {
    "q2": ["1", "2", "3", "4", "5"],
    "q3": ["yes", "no"],
    "q4": ["1", "2", "3"],
    "q5": ["label", "uncertainty", "both"],
}


@dataclass(frozen=True)
class Question:
    #: The name of the radio group.
    field: str
    prompt: str
    options: dict[str, str]
    #: The text in pieces, each with its kind of highlight or "".
    pieces: list[tuple[str, str]]
    label: str = ""
    confidence: str = ""


def ask(question: str, record: Mapping[str, Any], wording: Wording, field: str = "") -> Question:
    if question == "q1":
        options = {label: label for label in record["labels"]}
    else:
        options = dict(zip(VALUES[question], getattr(wording, f"{question}_options"), strict=True))
    return Question(
        field=field or question,
        prompt=getattr(wording, question),
        options=options,
        pieces=highlighted(record, HIGHLIGHTS[question]),
        label="" if question == "q1" else record["predicted_label"],
        confidence="" if question in ("q1", "q2") else percent(record["confidence"]),
    )


def attention_check(wanted: int, wording: Wording) -> Question:
    """An explicit instruction that needs no knowledge, as Prolific's policy requires."""
    options = dict(zip(VALUES["q2"], wording.q2_options, strict=True))
    prompt = f"To show that you are reading, choose “{options[str(wanted)]}”."
    return Question("check", prompt, options, [("This page is an attention check.", "")])


def highlighted(record: Mapping[str, Any], kinds: list[str]) -> list[tuple[str, str]]:
    text, pieces, done = record["text"], [], 0
    marked = sorted((word, kind) for kind in kinds for word in record[kind])
    for word, kind in marked:
        start, end = record["spans"][word]
        pieces += [(text[done:start], ""), (text[start:end], kind)]
        done = end
    return [*pieces, (text[done:], "")]


def percent(confidence: float) -> str:
    """Never rounded up to 100%, which would tell people that it cannot rise."""
    if confidence < 0.99:
        return f"{confidence:.0%}"
    return f"{min(math.floor(confidence * 1000), 999) / 10}%"
