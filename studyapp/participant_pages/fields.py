"""A question as its form draws it, and an earlier answer as the person gave it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from protocols import TYPES, Question, limits, options_of
from protocols.answers import Records, number_wanted
from studyapp.languages import current, say
from studyapp.participant_pages.displays import Piece, unmarked, word_at


@dataclass(frozen=True)
class QuestionView:
    name: str
    #: Its name in the form.
    field: str
    macro: str
    prompt: str
    #: From each value to its wording.
    options: dict[str, str]
    optional: bool = False
    several: bool = False
    ends: tuple[str, ...] = ()
    hint: str = ""
    #: For `words`: what lies before each word, and after the last.
    gaps: Sequence[list[Piece]] = ()
    max_length: int = 0
    #: A phone's keypad for numbers has no minus sign.
    keypad: bool = False
    typed: Sequence[str] = ()
    error: str = ""
    #: Whether the page opens with the focus on it.
    takes_focus: bool = False
    #: For a comprehension check that awaits its second try, and the wording of its first if known.
    is_second_try: bool = False
    first_try: str = ""

    @property
    def is_radio_group(self) -> bool:
        return self.macro in ("options", "scale") and not self.several


def question_view(
    name: str, question: Question, records: Records, *, field: str, typed: Sequence[str], error: str
) -> QuestionView:
    is_number = question.type == "number"
    return QuestionView(
        name=name,
        field=field,
        macro=TYPES[question.type].macro,
        prompt=say(question.prompt),
        options=worded_options(question, records),
        optional=question.optional,
        several=question.several,
        ends=tuple(map(say, question.ends)),
        hint=say("Type {a_number}.", a_number=number_wanted(question)) if is_number else "",
        gaps=_gaps(records) if question.type == "words" else (),
        max_length=limits.NUMBER_CHARACTERS if is_number else limits.TEXT_CHARACTERS,
        keypad=question.min is not None and question.min >= 0,
        typed=[value.replace("\0", "") for value in typed],
        error=say(error),
    )


def worded_options(question: Question, records: Records) -> dict[str, str]:
    options = options_of(question, records)
    return options if question.type == "words" else {v: say(text) for v, text in options.items()}


def as_given(question: Question, answer: str, records: Records) -> str:
    """A stored answer in the words of its form: for `side`, A or B and never the method."""
    options = worded_options(question, records)
    if not answer:
        return say("No answer")
    if question.type == "side":
        sides = {record["method"]: side for side, record in zip("AB", records, strict=False)}
        return options[sides.get(answer, "tie")]
    if question.type == "words":
        return " · ".join(word_at(records[0], index) for index in json.loads(answer))
    if question.type == "number":
        return current().notation.number(answer)
    if question.several:
        return " · ".join(options[value] for value in json.loads(answer))
    if question.ends:
        return say("{number} of {total}", number=answer, total=question.scale_points)
    return options.get(answer, answer)


def _gaps(records: Records) -> list[list[Piece]]:
    text = records[0]["text"]
    edges = [0, *(edge for span in records[0]["spans"] for edge in span), len(text)]
    return [
        unmarked(records[0], start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
