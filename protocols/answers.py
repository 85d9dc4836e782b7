"""Reading what a form sent for one question, as the `answer` cell of answers.csv."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from protocols import limits
from protocols.numerals import Numeral, has_two_readings, in_ascii_digits, read_number, written
from protocols.phrases import Phrase
from protocols.question import Question

#: A trial's records: none, one, or two in side order.
Records = Sequence[Mapping[str, Any]]

SIDES = {"A": "A", "B": "B", "tie": Phrase("Neither")}


class BadAnswer(ValueError):
    """Fit to show to the participant."""


def options_of(question: Question, records: Records) -> dict[str, str]:
    """From each value that the form may send to its wording. Empty where people type."""
    if question.type == "label":
        return {label: label for label in records[0]["labels"]}
    if question.type == "scale":
        values = [str(point + 1) for point in range(question.scale_points)]
        return dict(zip(values, question.labels or values, strict=True))
    if question.type == "words":
        text, spans = records[0]["text"], records[0]["spans"]
        return {str(index): text[start:end] for index, (start, end) in enumerate(spans)}
    return dict(SIDES if question.type == "side" else question.options)


def read_option(question: Question, values: Sequence[str], records: Records) -> str:
    if len(values) != 1 or values[0] not in options_of(question, records):
        raise BadAnswer("Please choose one of the answers below.")
    return values[0]


def read_choice(question: Question, values: Sequence[str], records: Records) -> str:
    if not question.several:
        return read_option(question, values, records)
    plea = Phrase("Please choose at least one of the answers below.")
    chosen = _chosen(question, values, records, plea)
    return json.dumps(chosen, ensure_ascii=False)


def read_words(question: Question, values: Sequence[str], records: Records) -> str:
    chosen = _chosen(
        question, values, records, Phrase("Please mark at least one word of the text.")
    )
    return json.dumps([int(index) for index in chosen])


def read_side(question: Question, values: Sequence[str], records: Records) -> str:
    side = read_option(question, values, records)
    return side if side == "tie" else records["AB".index(side)]["method"]


def read_typed_number(
    question: Question, values: Sequence[str], records: Records, decimal_mark: str = "."
) -> str:
    text = in_ascii_digits(values[0]) if len(values) == 1 else ""
    if has_two_readings(text, decimal_mark):
        whole, part = text[:-4], text[-3:]
        raise BadAnswer(
            Phrase(
                "Please type {large} or {small}: “{typed}” could mean either.",
                large=Numeral(written(int(whole + part))),
                small=Numeral(written(float(f"{whole}.{part}"))),
                typed=text,
            )
        )
    number = read_number(text, decimal_mark)
    if number is None:
        raise BadAnswer("Please type a number in digits, without thousands separators.")
    too_low = question.min is not None and number < question.min
    if too_low or (question.max is not None and number > question.max):
        raise BadAnswer(Phrase("Please type {a_number}.", a_number=number_wanted(question)))
    return written(number)


def number_wanted(question: Question) -> str:
    ends = (question.min, question.max)
    low, high = (None if end is None else Numeral(written(end)) for end in ends)
    if low and high:
        return Phrase("a number from {low} to {high}", low=low, high=high)
    if low:
        return Phrase("a number of at least {low}", low=low)
    return Phrase("a number of at most {high}", high=high) if high else Phrase("a number")


def read_text(question: Question, values: Sequence[str], records: Records) -> str:
    if len(values) != 1:
        raise BadAnswer("Please write an answer.")
    # A browser counts a line break as one character, but sends two.
    text = values[0].replace("\r\n", "\n").replace("\r", "\n").strip()
    if len(text) > limits.TEXT_CHARACTERS:
        limit = limits.TEXT_CHARACTERS
        raise BadAnswer(Phrase("Please keep your answer to {limit} characters.", limit=limit))
    return text


def _chosen(question: Question, values: Sequence[str], records: Records, plea: str) -> list[str]:
    options, sent = options_of(question, records), set(values)
    if not sent or not sent <= options.keys():
        raise BadAnswer(plea)
    return [value for value in options if value in sent]
