"""What a screen's page is drawn from. It holds no fact that `shown_facts` does not allow."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from protocols import Condition, Protocol, Screen, shown_facts
from protocols.answers import Form, parts_in
from protocols.displays import DISPLAYS
from protocols.facts import highlighted_kinds, shown_display
from protocols.records import Records
from protocols.spreadsheet_errors import is_empty_cell
from protocols.values import column_in, question_in
from studyapp.languages import current, say
from studyapp.participant_pages.fields import QuestionView, as_given, question_view
from studyapp.participant_pages.passages import Passage, Piece, highlighted, listed, shaded
from studyapp.sittings.answers import CHECK
from studyapp.sittings.tries import TRY_AGAIN
from studyapp.words import as_heading

#: A heading, and what stands under it.
Entry = tuple[str, str]
#: With a tenth option, typing 10 would choose the first.
NUMBER_KEYS = 9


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


@dataclass(frozen=True)
class ScreenView:
    questions: Sequence[QuestionView] = ()
    columns_above: Sequence[Entry] = ()
    #: The text, where no panel draws on it.
    passage: Passage | None = None
    panels: Sequence[Panel] = ()
    #: Columns, and an explanation in prose.
    columns_below: Sequence[Entry] = ()
    verdict: Sequence[Entry] = ()

    @property
    def has_facts(self) -> bool:
        return any(
            (self.columns_above, self.passage, self.panels, self.columns_below, self.verdict)
        )

    @property
    def refused(self) -> list[QuestionView]:
        return [question for question in self.questions if question.error]

    @property
    def is_one_choice(self) -> bool:
        """Whether the screen asks for a single choice and nothing else, so Enter may send it."""
        return len(self.questions) == 1 and self.questions[0].declared.is_radio_group

    @property
    def has_shortcuts(self) -> bool:
        """Whether number keys choose an answer."""
        return self.is_one_choice and len(self.questions[0].options) <= NUMBER_KEYS


def screen_view(
    protocol: Protocol,
    screen: Screen,
    condition: str,
    records: Records,
    answers: Mapping[str, str],
    *,
    field: str = "",
    typed: Form | None = None,
    errors: Mapping[str, str] | None = None,
) -> ScreenView:
    """Gather what `screen` shows and asks under `condition`.

    `records` are in side order, and `answers` are those stored in this trial.
    `field` renames a screen's only question in the form. `typed` and `errors`, by question,
    redraw a refused form.
    """
    facts, rules = shown_facts(protocol, screen, condition), protocol.condition(condition)
    questions = [
        question_view(
            name,
            protocol.questions[name],
            records,
            field=field if field and len(screen.ask) == 1 else name,
            parts=parts_in(typed or {}, name),
            error=(errors or {}).get(name, ""),
        )
        for name in screen.ask
    ]
    panels = _panels(rules, facts, records)
    # A question that marks words draws the text itself, but too late for any question before it.
    text_is_drawn = any(panel.passage for panel in panels) or any(q.gaps for q in questions[:1])
    needs_text = "text" in facts and not text_is_drawn
    text_at = facts.index("text") if "text" in facts else 0
    return ScreenView(
        questions=questions,
        columns_above=_columns(rules, facts[:text_at], records),
        passage=highlighted(records[0], ()) if needs_text else None,
        panels=panels,
        columns_below=_columns(rules, facts[text_at:], records),
        verdict=_verdict(protocol, facts, records, answers),
    )


def check_view(wanted: int, option_labels: Sequence[str], error: str = "") -> ScreenView:
    """Build an attention check: an instruction that needs no knowledge, as Prolific requires."""
    options = {str(value): say(label) for value, label in enumerate(option_labels, start=1)}
    prompt = say("To show that you are reading, choose “{option}”.", option=options[str(wanted)])
    return ScreenView(
        questions=[QuestionView("check", "check", CHECK, prompt, options, {}, error=say(error))],
        passage=Passage([(say("This page is an attention check."), "")]),
    )


def with_focus_on_first_error(view: ScreenView) -> ScreenView:
    first = view.refused[:1]
    return replace(view, questions=[replace(q, takes_focus=q in first) for q in view.questions])


def with_second_tries(view: ScreenView, first_tries: Mapping[str, str]) -> ScreenView:
    """Ask again for each comprehension check that was wrong, unless it has a new answer."""

    def asked_again(question: QuestionView) -> QuestionView:
        if question.name not in first_tries or question.typed:
            return question
        first_try = question.options.get(first_tries[question.name], "")
        return replace(question, error=say(TRY_AGAIN), is_second_try=True, first_try=first_try)

    return replace(view, questions=[asked_again(question) for question in view.questions])


def percent(confidence: float) -> str:
    """Write a confidence as a percentage, never 100%, which would say that it cannot rise."""
    if confidence < 0.99:
        return current().notation.percent(f"{confidence * 100:.0f}")
    return current().notation.percent(str(min(math.floor(confidence * 1000), 999) / 10))


def _panels(rules: Condition, facts: Sequence[str], records: Records) -> list[Panel]:
    kinds, name = highlighted_kinds(rules, facts), shown_display(rules, facts)
    display = DISPLAYS[name]
    if not kinds and display.draws_top_words:
        return []
    on_text = kinds if "text" in facts and not display.shades_text else ()
    panels = []
    for side, record in zip("AB" if len(rules.methods) == 2 else [""], records, strict=True):
        passage = highlighted(record, on_text) if on_text else None
        panels.append(
            Panel(
                side,
                display=name,
                passage=shaded(record, display.shading(record)) if display.shades_text else passage,
                words=listed(record, kinds) if kinds and not on_text else None,
                figure=display.figure(record),
                target=say(record.get("target") or "") or None,
            )
        )
    return panels


def _columns(rules: Condition, facts: Sequence[str], records: Records) -> list[Entry]:
    entries = []
    for fact in facts:
        if column := column_in(fact):
            entries.append((say(as_heading(column)), records[0]["columns"][column]))
        elif fact == "explanation" and rules.prose_column:
            # The column's name may well be that of the model that wrote it.
            entries.append(
                (say("The program’s explanation"), records[0]["columns"][rules.prose_column])
            )
    return [(heading, cell) for heading, cell in entries if not is_empty_cell(cell)]


def _verdict(
    protocol: Protocol, facts: Sequence[str], records: Records, answers: Mapping[str, str]
) -> list[Entry]:
    entries, recalled = [], list(filter(None, map(question_in, facts)))
    for fact in facts:
        if fact == "gold":
            entries.append((say("The right answer"), say(records[0]["gold_label"])))
        elif fact == "prediction":
            entries.append((say("The program’s label"), say(records[0]["predicted_label"])))
        elif fact == "confidence":
            heading = (
                say("How sure it is") if "prediction" in facts else say("How sure the program is")
            )
            entries.append((heading, percent(records[0]["confidence"])))
        elif (name := question_in(fact)) and name in answers:
            question = protocol.questions[name]
            heading = say("Your answer")
            if len(recalled) > 1:
                heading = say("Your answer to “{question}”", question=say(question.prompt))
            entries.append((heading, as_given(question, answers[name], records)))
    return entries
