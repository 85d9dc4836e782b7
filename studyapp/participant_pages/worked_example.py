"""The worked example: what a condition meets, all at once."""

from dataclasses import dataclass, replace

from protocols import Protocol, Screen, is_five_questions, shown_facts
from protocols.facts import highlighted_kinds
from studyapp.participant_pages.cards import ADVICE
from studyapp.participant_pages.headings import own_heading
from studyapp.participant_pages.screens import ScreenView, screen_view
from studyapp.sittings.invented_texts import WORKED, WORKED_QUESTION, invented_records


@dataclass(frozen=True)
class WorkedExample:
    view: ScreenView
    #: Whether the condition meets anything of the program's.
    has_program: bool
    #: What needs explaining: important, uncertain, sides or prose.
    key: tuple[str, ...]
    #: The displays whose own keys go with that.
    displays: tuple[str, ...]
    is_five_questions: bool
    #: Whether its text is a question with options of its own.
    with_options: bool


def worked_example(protocol: Protocol, condition: str) -> WorkedExample:
    """Put what a condition meets on one screen. A group, or "", gives what its conditions share."""
    names = _conditions_within(protocol, condition)
    if not _differ_by_trial_alone(protocol, names):
        met = set.intersection(*(_facts_met(protocol, name) for name in names))
        return _example_of(protocol, condition, met)
    # No later page introduces these conditions: the fullest is drawn, and the key covers them all.
    facts = {name: _facts_met(protocol, name) for name in names}
    fullest_first = sorted(names, key=lambda name: -len(facts[name]))
    examples = [_example_of(protocol, name, facts[name]) for name in fullest_first]
    return replace(
        examples[0],
        key=tuple(dict.fromkeys(entry for example in examples for entry in example.key)),
        displays=tuple(dict.fromkeys(name for example in examples for name in example.displays)),
    )


def _example_of(protocol: Protocol, condition: str, met: set[str]) -> WorkedExample:
    screen = Screen(show=tuple(fact for fact in _order_of(protocol, condition) if fact in met))
    facts, rules = shown_facts(protocol, screen, condition), protocol.condition(condition)
    with_options = protocol.has_own_options
    records = invented_records(WORKED_QUESTION if with_options else WORKED, protocol, condition)
    view = screen_view(protocol, screen, condition, records, {})
    key = [] if all("prose" in r for r in records) else list(highlighted_kinds(rules, facts))
    if len(view.panels) == 2:
        key.append("sides")
    # The key speaks of "the program's explanation", which another heading would not match.
    is_renamed = own_heading(protocol, condition, "explanation") is not None
    if any(block.kind == "columns" for block in view.blocks) and not is_renamed:
        key.append("prose")
    displays = tuple(panel.display for panel in view.panels if not panel.prose)[:1]
    has_program = not met.isdisjoint(ADVICE)
    return WorkedExample(
        view, has_program, tuple(key), displays, is_five_questions(protocol), with_options
    )


def _order_of(protocol: Protocol, condition: str) -> list[str]:
    """Order the text and the advice as the fullest screen does, where facts follow `show`."""
    usual = ["text", *ADVICE]
    if protocol.headings is None:
        return usual
    names = _conditions_within(protocol, condition)
    screens = [
        [fact for fact in shown_facts(protocol, screen, name) if fact in usual]
        for _, screen, name in protocol.screens_met()
        if name in (*names, "")
    ]
    fullest = max(screens, key=len, default=[])
    first = [] if "text" in fullest else ["text"]
    return list(dict.fromkeys([*first, *fullest, *ADVICE]))


def _conditions_within(protocol: Protocol, name: str) -> list[str]:
    """Name the conditions that have all the levels of a group, a block or a condition."""
    levels = protocol.levels(name).items()
    found = [other for other in protocol.conditions if levels <= protocol.levels(other).items()]
    return found or [name]


def _differ_by_trial_alone(protocol: Protocol, names: list[str]) -> bool:
    differing = {
        factor.assign
        for name, factor in protocol.all_factors.items()
        if len({protocol.levels(condition)[name] for condition in names}) > 1
    }
    return differing == {"trial"}


def _facts_met(protocol: Protocol, condition: str) -> set[str]:
    return {
        fact
        for _, screen, name in protocol.screens_met()
        if name in (condition, "")
        for fact in shown_facts(protocol, screen, condition)
    }
