"""Every screen of a trial with its answer keys, for the researcher."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from protocols import Phase, Protocol, Screen, key_of, read_form, shown_facts, simulated_form
from protocols.advice import as_advised
from protocols.branching import is_met
from protocols.records import Records
from protocols.values import question_in
from studyapp.design.assignment.dealing import PlannedTrial
from studyapp.languages import say
from studyapp.participant_pages.captions import screen_notes, title_of, who_meets
from studyapp.participant_pages.cards import ADVICE, EXPLAINING
from studyapp.participant_pages.headings import own_heading
from studyapp.participant_pages.screens import ScreenView, screen_view
from studyapp.participant_pages.step_pages import screen_name

#: Up to this many [conditions] are previewed one by one. Beyond it, they share what looks alike.
CONDITIONS_APART = 12


@dataclass(frozen=True)
class TrialPreview:
    phase: Phase
    #: The title of its condition, or "" where it stands for several.
    condition: str
    records: Records
    #: Each question that has a key, with that key.
    keys: dict[str, str]
    #: Each with its name for participants, and the researcher's notes on it.
    screens: list[tuple[str, str, ScreenView]]


def rank_of(protocol: Protocol, condition: str) -> list[int]:
    """Return what sorts conditions as the protocol lists them, and groups and blocks too."""
    levels = protocol.levels(condition).items()
    return [list(protocol.all_factors[factor].levels).index(level) for factor, level in levels]


def distinct_trials(
    protocol: Protocol, trials: Iterable[PlannedTrial], records: Mapping[int, Mapping[str, Any]]
) -> list[PlannedTrial]:
    """List each trial once, by phase and then text, whichever of two explanations is A."""
    phases = [phase.name for phase in protocol.phases]

    def place(trial: PlannedTrial) -> tuple[object, ...]:
        names = ("dataset", "text_id", "model", "method")
        shown = sorted(tuple(records[i][name] or "" for name in names) for i in trial.records)
        condition = rank_of(protocol, trial.condition)
        return phases.index(trial.phase), [names[:2] for names in shown[:1]], condition, shown

    distinct = {(t.phase, t.condition, frozenset(t.records)): t for t in trials if not t.check}
    return sorted(distinct.values(), key=place)


def made_up_answers(
    protocol: Protocol, phase: Phase, records: Records, seed: int = 0, right_chance: float = 1
) -> dict[str, str]:
    """Simulate a trial's answers, for the screens that recall an earlier one."""
    answers, rng = {}, random.Random(seed)
    for name in phase.asked:
        form = simulated_form(protocol.questions[name], name, records, rng, right_chance)
        answers[name] = read_form(protocol.questions[name], form, name, records)
    return answers


def shares_screens(protocol: Protocol) -> bool:
    """Say whether a preview draws a screen once for all the conditions in which it looks alike."""
    return bool(protocol.factors) or len(protocol.conditions) > CONDITIONS_APART


def appearance(protocol: Protocol, screen: Screen, condition: str) -> tuple[object, ...]:
    """Return all that a condition changes about a screen, so that equal ones look alike."""
    facts, rules = shown_facts(protocol, screen, condition), protocol.condition(condition)
    return (
        shown_facts(protocol, screen, condition, revealed=False),
        *((fact, own_heading(protocol, condition, fact)) for fact in facts),
        (rules.explanation, rules.display) if set(facts) & set(EXPLAINING) else None,
        (rules.model, rules.prediction, rules.confidence) if set(facts) & set(ADVICE) else None,
    )


def reveal_states(protocol: Protocol, screen: Screen, condition: str) -> list[bool | None]:
    """List the states of a screen's reveal button: unpressed and pressed, or None without one."""
    before = shown_facts(protocol, screen, condition, revealed=False)
    return [None] if before == shown_facts(protocol, screen, condition) else [False, True]


def unfocused(view: ScreenView) -> ScreenView:
    """Keep a page of many screens from jumping to a revealed card when it opens."""
    return replace(view, cards=[replace(card, takes_focus=False) for card in view.cards])


def advised(protocol: Protocol, condition: str, records: Records) -> Records:
    return [as_advised(protocol.condition(condition), record) for record in records]


def trial_preview(
    protocol: Protocol, phase: Phase, conditions: Sequence[str], records: Records, number: int
) -> TrialPreview:
    """Draw a trial's screens under some conditions, once for those in which they look alike.

    `number` keeps the fields of one page's many forms apart.
    """
    questions, first = protocol.questions, records[0] if records else None
    keys = {name: key_of(questions[name], first) for name in phase.asked}
    screens = list[tuple[str, str, ScreenView]]()
    for place, screen in enumerate(phase.screens):
        # With `when`, a screen's number differs from person to person.
        branches = any(other.when for other in phase.screens)
        name = f"Screen {place + 1}" if branches else screen_name(phase, place) or "The screen"
        # Any answer may be given, so only the levels and the text rule a screen out.
        when = {key: values for key, values in screen.when.items() if not question_in(key)}
        alike = defaultdict(list)
        for condition in conditions:
            if is_met(protocol, when, condition, {}, first):
                alike[appearance(protocol, screen, condition)].append(condition)
        for names in alike.values():
            shown = advised(protocol, names[0], records)
            answers = made_up_answers(protocol, phase, shown, number)
            who = who_meets(protocol, names) if len(conditions) > 1 else ""
            for state in reveal_states(protocol, screen, names[0]):
                view = screen_view(
                    *(protocol, screen, names[0], shown, answers),
                    revealed=bool(state),
                    earnings=say("This will differ from text to text."),
                    order_seed=str(number),
                )
                suffix = f"{number}-{len(screens)}"
                renamed = [replace(q, name=f"{q.name}-{suffix}") for q in view.questions]
                notes = filter(None, [who, *screen_notes(screen, phase.when, revealed=state)])
                screens.append(
                    (name, ", ".join(notes), unfocused(replace(view, questions=renamed)))
                )
    title = title_of(protocol, conditions[0]) if len(conditions) == 1 else ""
    return TrialPreview(phase, title, records, {n: k for n, k in keys.items() if k}, screens)


def previews(
    protocol: Protocol, trials: Sequence[PlannedTrial], records: Mapping[int, Mapping[str, Any]]
) -> list[TrialPreview]:
    """Draw each trial, or where conditions share screens, all those of one phase and item."""
    together = defaultdict(list)
    for place, trial in enumerate(trials):
        key = (trial.phase, trial.records) if shares_screens(protocol) else place
        together[key].append(trial)
    return [
        trial_preview(
            protocol,
            protocol.phase(same[0].phase),
            [trial.condition for trial in same],
            [records[index] for index in same[0].records],
            number,
        )
        for number, same in enumerate(together.values())
    ]
