"""What a screen's page is drawn from. It holds no fact that `shown_facts` does not allow."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from protocols import Protocol, Question, Screen, shown_facts
from protocols.answers import Form, parts_in
from protocols.records import Records
from studyapp.languages import say
from studyapp.models import Turn
from studyapp.participant_pages.blocks import Block, Entries, Option, Panel, panels_of
from studyapp.participant_pages.cards import EXPLAINING, Card, in_fixed_places, in_order
from studyapp.participant_pages.chat_views import ChatView
from studyapp.participant_pages.fields import QuestionView, question_view
from studyapp.participant_pages.passages import Passage, highlighted
from studyapp.participant_pages.rich_text import Link, emphasised
from studyapp.sittings.answers import CHECK
from studyapp.sittings.chats import SEND
from studyapp.sittings.tries import TRY_AGAIN

#: With a tenth option, typing 10 would choose the first.
NUMBER_KEYS = 9
ANY_LABEL = Question(prompt="Which?", type="label")


@dataclass(frozen=True)
class ScreenView:
    questions: Sequence[QuestionView] = ()
    cards: Sequence[Card] = ()
    #: The words on the button that reveals more, or "" where there is none to press.
    offers_reveal: str = ""
    #: The item's own options as the screen words and orders them, if it has any.
    options: Sequence[Option] = ()

    @property
    def blocks(self) -> list[Block]:
        return [block for card in self.cards for block in card.blocks]

    @property
    def panels(self) -> list[Panel]:
        return [panel for block in self.blocks for panel in block.panels]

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
    revealed: bool = False,
    earnings: str = "",
    link: Link | None = None,
    order_seed: str = "",
) -> ScreenView:
    """Gather what `screen` shows and asks under `condition`.

    `records` are in side order, with the condition's advice, and `answers` are those stored in
    this trial. `field` renames a screen's only question in the form. `typed` and `errors`, by
    question, redraw a refused form. `revealed` says that the reveal button was pressed, `earnings`
    is the bonus so far in words, and `order_seed` fixes the trial's shuffles.
    """
    views = [
        question_view(
            name,
            protocol.questions[name],
            records,
            field=field if field and len(screen.ask) == 1 else name,
            parts=parts_in(typed or {}, name),
            error=(errors or {}).get(name, ""),
            order_seed=order_seed,
        )
        for name in screen.ask
    ]
    questions = [replace(view, prompt=emphasised(protocol, view.prompt)) for view in views]
    before = shown_facts(protocol, screen, condition, revealed=False)
    after = shown_facts(protocol, screen, condition, revealed=True)
    behind = [fact for fact in after if fact not in before]
    facts, new = (after, behind) if revealed else (before, [])

    labels = _option_wordings(protocol, screen, records, order_seed)
    entries = Entries(protocol, condition, facts, records, answers, labels, earnings, link)
    blocks = list(_blocks(entries, questions))
    if protocol.headings is None:
        cards = in_fixed_places(blocks, facts, new)
    else:
        cards = in_order(blocks, new)
    if new:
        return ScreenView(questions, _with_focus_on(new, cards), options=[*labels.values()])
    return ScreenView(questions, cards, _reveal_words(behind), [*labels.values()])


def check_view(wanted: int, option_labels: Sequence[str], error: str = "") -> ScreenView:
    """Build an attention check: an instruction that needs no knowledge, as Prolific requires."""
    options = {str(value): say(label) for value, label in enumerate(option_labels, start=1)}
    prompt = say("To show that you are reading, choose “{option}”.", option=options[str(wanted)])
    passage = Passage([(say("This page is an attention check."), "")])
    return ScreenView(
        questions=[QuestionView("check", "check", CHECK, prompt, options, {}, error=say(error))],
        cards=[Card("", [Block("text", "text", passage=passage)])],
    )


def with_focus_on_first_error(view: ScreenView) -> ScreenView:
    if not (first := view.refused[:1]):
        return view
    return replace(
        view,
        questions=[replace(q, takes_focus=q in first) for q in view.questions],
        cards=[replace(card, takes_focus=False) for card in view.cards],
    )


def with_turns(
    view: ScreenView, turns: Mapping[str, Sequence[Turn]], pressed: str | None = None
) -> ScreenView:
    """Give each conversation its turns, and the focus to the one whose button was `pressed`."""

    def with_own(question: QuestionView) -> QuestionView:
        question = replace(question, chat=ChatView(turns.get(question.name, ())))
        if question.name != pressed or question.error:
            return question
        # A message that has been sent leaves its box.
        parts = {} if SEND in question.parts else question.parts
        return replace(question, parts=parts, takes_focus=True)

    cards = [replace(card, takes_focus=False) for card in view.cards] if pressed else view.cards
    return replace(view, questions=[with_own(q) for q in view.questions], cards=cards)


def with_second_tries(view: ScreenView, first_tries: Mapping[str, str]) -> ScreenView:
    """Ask again for each comprehension check that was wrong, unless it has a new answer."""

    def asked_again(question: QuestionView) -> QuestionView:
        if question.name not in first_tries or question.typed:
            return question
        first_try = question.options.get(first_tries[question.name], "")
        return replace(question, error=say(TRY_AGAIN), is_second_try=True, first_try=first_try)

    return replace(view, questions=[asked_again(question) for question in view.questions])


def _option_wordings(
    protocol: Protocol, screen: Screen, records: Records, order_seed: str
) -> dict[str, Option]:
    """Word and order an item's own options as the questions of its trial do."""
    if not records or not records[0].get("options"):
        return {}
    phases = [phase for phase in protocol.phases if screen in phase.screens] or protocol.phases
    asked = [protocol.questions[name] for phase in phases for name in phase.asked]
    question = next((q for q in asked if _lists_labels(q) and q.shuffle), ANY_LABEL)
    view = question_view("", question, records, field="", parts={}, error="", order_seed=order_seed)
    return {
        label: Option(label if view.has_letters else "", wording)
        for label, wording in view.options.items()
    }


def _lists_labels(question: Question) -> bool:
    return question.gives_label or question.gives_shares


def _blocks(entries: Entries, questions: Sequence[QuestionView]) -> Iterator[Block]:
    """Yield the blocks in the order of their facts. What is drawn on the text takes its place."""
    facts, records = entries.facts, entries.records
    panels = panels_of(entries.protocol.condition(entries.condition), facts, records)
    on_text = any(panel.passage for panel in panels)
    explaining = next((fact for fact in reversed(facts) if fact in EXPLAINING), "")
    needs_options = entries.labels and not any(_lists_labels(q.declared) for q in questions)
    for fact in facts:
        if fact == "text":
            heading = entries.heading(fact)
            if on_text:
                yield Block(fact, "panels", heading, entries.heading(explaining), panels=panels)
            # A question that marks words draws the text itself, but too late for the options, and
            # for any question before it.
            elif needs_options or not any(question.gaps for question in questions[:1]):
                yield Block(fact, "text", heading, passage=highlighted(records[0], ()))
            if needs_options:
                yield Block(fact, "options", options=list(entries.labels.values()))
        elif fact == explaining and panels and not (on_text and "text" in facts):
            yield Block(fact, "panels", entries.heading(fact), panels=panels)
        elif block := entries.block(fact):
            yield block


def _with_focus_on(revealed: Collection[str], cards: Sequence[Card]) -> list[Card]:
    """Give the focus to the first card that changed, adding one if the button revealed nothing."""
    explains = any(fact in EXPLAINING for fact in revealed)
    for changed in cards:
        if any(block.fact in revealed or (explains and block.panels) for block in changed.blocks):
            return [replace(card, takes_focus=card is changed) for card in cards]
    nothing = Block("", "verdict", value=say("There is nothing more to show."), style="none")
    return [*cards, Card("", [nothing], takes_focus=True)]


def _reveal_words(facts: Sequence[str]) -> str:
    if "prediction" in facts:
        return say("Show the suggestion")
    if facts and all(fact in EXPLAINING for fact in facts):
        return say("Show the explanation")
    return say("Show more") if facts else ""
