"""What each fact of a screen is drawn from."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from protocols import Condition, Protocol
from protocols.answers import is_right
from protocols.displays import DEFAULT_DISPLAY, DISPLAYS
from protocols.facts import highlighted_kinds, shown_display
from protocols.records import Record, Records
from protocols.spreadsheet_errors import is_empty_cell
from protocols.values import column_in, question_in, verdict_in
from studyapp.languages import current, say
from studyapp.participant_pages.fields import as_given
from studyapp.participant_pages.headings import own_heading
from studyapp.participant_pages.method_prose import prose_html
from studyapp.participant_pages.passages import Passage, Piece, highlighted, listed, shaded
from studyapp.participant_pages.rich_text import Link, emphasised, rich_text
from studyapp.words import as_heading


class Option(NamedTuple):
    """A label as it is shown."""

    #: Empty unless the item has options of its own, in their own order.
    letter: str
    wording: str


@dataclass(frozen=True)
class Panel:
    """One explanation, as a display's template is given it."""

    #: "A" or "B", beside another.
    side: str
    display: str
    passage: Passage | None
    #: None where the panel has no such part; empty where the method found no word for it.
    words: list[Piece] | None
    figure: Sequence[object] | None
    #: The label that it is about, where the study chose one.
    target: str | None = None
    #: In place of a display, the explanation's Markdown and its HTML.
    prose: str = ""
    html: str = ""


@dataclass(frozen=True)
class Block:
    """One fact, ready to be drawn."""

    fact: str
    #: "columns" is a cell of the dataset, and "verdict" a short value such as a label.
    kind: Literal["text", "panels", "options", "columns", "verdict"]
    heading: str = ""
    value: str = ""
    #: The value as HTML, where it is Markdown.
    html: str = ""
    #: A class for the value, which must never name anything of the researcher's.
    style: str = ""
    passage: Passage | None = None
    panels: Sequence[Panel] = ()
    options: Sequence[Option] = ()
    #: Stands before the value, where that is an option.
    letter: str = ""


@dataclass(frozen=True)
class Entries:
    """Words the facts of one screen that are a value under a heading."""

    protocol: Protocol
    condition: str
    facts: Sequence[str]
    records: Records
    #: Those stored in this trial.
    answers: Mapping[str, str]
    #: The item's own options by label, if it has any.
    labels: Mapping[str, Option]
    earnings: str
    link: Link | None

    def block(self, fact: str) -> Block | None:
        """Return the block of `fact`, or None where it has nothing to show or is no such fact."""
        if column := column_in(fact):
            return self._cell(fact, say(as_heading(column)), column)
        if fact == "explanation" and (column := self._rules.prose_column):
            # The column's name may well be that of the model that wrote it.
            return self._cell(fact, say("The program’s explanation"), column)
        if fact == "explanation" and (prose := self.records[0].get("prose")):
            heading = self.heading(fact, say("The program’s explanation"))
            return Block(fact, "columns", heading, prose, prose_html(self.records[0]))
        if fact in ("prediction", "confidence"):
            return self._advice(fact)
        if fact == "gold":
            return self._label(fact, say("The right answer"), self.records[0]["gold_label"])
        if fact == "earnings" and self.earnings:
            return self._value(fact, say("Your bonus so far"), self.earnings)
        if (name := question_in(fact)) and name in self.answers:
            return self._recalled(fact, name)
        if (name := verdict_in(fact)) and name in self.answers:
            return self._verdict(fact, name)
        return None

    def heading(self, fact: str, built_in: str = "") -> str:
        own = own_heading(self.protocol, self.condition, fact)
        return built_in if own is None else own

    @cached_property
    def _rules(self) -> Condition:
        return self.protocol.condition(self.condition)

    def _value(self, fact: str, heading: str, value: str, style: str = "") -> Block:
        return Block(fact, "verdict", self.heading(fact, heading), value, style=style)

    def _label(self, fact: str, heading: str, label: str) -> Block:
        letter, wording = self.labels.get(label) or ("", say(label))
        return Block(fact, "verdict", self.heading(fact, heading), wording, letter=letter)

    def _cell(self, fact: str, heading: str, column: str) -> Block | None:
        if is_empty_cell(cell := self.records[0]["columns"][column]):
            return None
        html = rich_text(cell, self.link) if column in self.protocol.markdown_columns else ""
        return Block(fact, "columns", self.heading(fact, heading), cell, html)

    def _advice(self, fact: str) -> Block | None:
        record, has_label = self.records[0], "prediction" in self.facts
        if record["predicted_label"] is None:
            if fact == "confidence" and has_label:
                return None
            # Under "The assistant suggests", the sentence would read as the suggestion.
            return Block(
                fact, "verdict", "", say("There is no suggestion this time."), style="none"
            )
        if fact == "prediction":
            return self._label(fact, say("The program’s label"), record["predicted_label"])
        if record["confidence"] is None:
            return None
        heading = say("How sure it is") if has_label else say("How sure the program is")
        return self._value(fact, heading, percent(record["confidence"]))

    def _recalled(self, fact: str, name: str) -> Block:
        question, answer = self.protocol.questions[name], self.answers[name]
        is_alone = sum(bool(question_in(other)) for other in self.facts) == 1
        heading = say("Your answer") if is_alone else self._answer_to(name)
        if question.gives_label and answer in self.labels:
            return self._label(fact, heading, answer)
        return self._value(fact, heading, as_given(question, answer, self.records))

    def _verdict(self, fact: str, name: str) -> Block | None:
        is_alone = sum(bool(verdict_in(other)) for other in self.facts) == 1
        heading = "" if is_alone else self._answer_to(name)
        if not (answer := self.answers[name]):
            return self._value(fact, heading, say("You gave no answer."), "outcome unanswered")
        record = self.records[0] if self.records else None
        if (right := is_right(self.protocol.questions[name], answer, record)) is None:
            return None
        if right:
            return self._value(fact, heading, say("Your answer was right."), "outcome right")
        return self._value(fact, heading, say("Your answer was wrong."), "outcome wrong")

    def _answer_to(self, name: str) -> str:
        prompt = emphasised(self.protocol, say(self.protocol.questions[name].prompt))
        return say("Your answer to “{question}”", question=prompt)


def percent(confidence: float) -> str:
    """Write a confidence as a percentage, never 100%, which would say that it cannot rise."""
    if confidence < 0.99:
        return current().notation.percent(f"{confidence * 100:.0f}")
    return current().notation.percent(str(min(math.floor(confidence * 1000), 999) / 10))


def panels_of(rules: Condition, facts: Sequence[str], records: Records) -> list[Panel]:
    """Return a panel for each method whose words or figure `facts` call for."""
    kinds, name = highlighted_kinds(rules, facts), shown_display(rules, facts)
    display = DISPLAYS[name]
    if not kinds and display.draws_top_words:
        return []
    is_all_prose = all(record.get("prose") for record in records)
    if is_all_prose and (len(records) == 1 or "explanation" not in facts):
        return []
    on_text = kinds if "text" in facts and not display.shades_text else ()
    panels = []
    for side, record in zip("AB" if len(rules.methods) == 2 else [""], records, strict=True):
        if record.get("prose"):
            # Beside a method that marks the text, each side needs a text of its own.
            has_text = not is_all_prose and (on_text or display.shades_text)
            prose = (record["prose"], prose_html(record)) if "explanation" in facts else ("", "")
            plain = highlighted(record, ()) if has_text else None
            panels.append(Panel(side, DEFAULT_DISPLAY, plain, None, None, None, *prose))
            continue
        passage = highlighted(record, on_text) if on_text else None
        panels.append(
            Panel(
                side,
                display=name,
                passage=shaded(record, display.shading(record)) if display.shades_text else passage,
                words=listed(record, kinds) if kinds and not on_text else None,
                figure=display.figure(record),
                target=_target_of(record),
            )
        )
    return panels


def _target_of(record: Record) -> str | None:
    if not (label := record.get("target")):
        return None
    return (record.get("options") or {}).get(label) or say(label)
