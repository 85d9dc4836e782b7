"""The worked example: what a condition meets, on one card."""

from dataclasses import dataclass

from protocols import Protocol, Screen, is_five_questions, shown_facts
from protocols.facts import highlighted_kinds
from protocols.records import WORD_KINDS
from studyapp.participant_pages.screens import ScreenView, screen_view
from studyapp.sittings.invented_texts import WORKED, invented_records

PROGRAM_FACTS = (*WORD_KINDS, "explanation", "prediction", "confidence")


@dataclass(frozen=True)
class WorkedExample:
    view: ScreenView
    #: Whether the condition meets anything of the program's.
    has_program: bool
    #: What needs explaining: important, uncertain, sides or prose.
    key: tuple[str, ...]
    #: The display whose own key goes with that, or "".
    display: str
    is_five_questions: bool


def worked_example(protocol: Protocol, condition: str) -> WorkedExample:
    """Put what a condition meets on one card. Within people, "" gives what all share."""
    names = [condition] if condition or not protocol.conditions else list(protocol.conditions)
    met = set.intersection(*(_facts_met(protocol, name) for name in names))
    screen = Screen(show=tuple(fact for fact in ("text", *PROGRAM_FACTS) if fact in met))
    facts, rules = shown_facts(protocol, screen, condition), protocol.condition(condition)
    view = screen_view(
        protocol, screen, condition, invented_records(WORKED, protocol, condition), {}
    )
    key = list(highlighted_kinds(rules, facts))
    if len(view.panels) == 2:
        key.append("sides")
    if view.columns_below:
        key.append("prose")
    display = view.panels[0].display if view.panels else ""
    has_program = not met.isdisjoint(PROGRAM_FACTS)
    return WorkedExample(view, has_program, tuple(key), display, is_five_questions(protocol))


def _facts_met(protocol: Protocol, condition: str) -> set[str]:
    return {
        fact
        for _, screen, name in protocol.screens_met()
        if name in (condition, "")
        for fact in shown_facts(protocol, screen, condition)
    }
