"""Every screen of a trial with its answer keys, for the researcher."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from protocols import Phase, Protocol, key_of, read_form, simulated_form
from protocols.records import Records
from studyapp.design.assignment.dealing import PlannedTrial
from studyapp.participant_pages.screens import ScreenView, screen_view
from studyapp.participant_pages.step_pages import screen_name


@dataclass(frozen=True)
class TrialPreview:
    phase: Phase
    condition: str
    records: Records
    #: Each question that has a key, with that key.
    keys: dict[str, str]
    screens: list[tuple[str, ScreenView]]


def distinct_trials(
    protocol: Protocol, trials: Iterable[PlannedTrial], records: Mapping[int, Mapping[str, Any]]
) -> list[PlannedTrial]:
    """List each trial once, by phase and then text, whichever of two explanations is A."""
    phases, conditions = [phase.name for phase in protocol.phases], ["", *protocol.conditions]

    def place(trial: PlannedTrial) -> tuple[object, ...]:
        names = ("dataset", "text_id", "model", "method")
        shown = sorted(tuple(records[i][name] or "" for name in names) for i in trial.records)
        condition = conditions.index(trial.condition) if protocol.conditions else 0
        return phases.index(trial.phase), [names[:2] for names in shown[:1]], condition, shown

    distinct = {(t.phase, t.condition, frozenset(t.records)): t for t in trials if not t.check}
    return sorted(distinct.values(), key=place)


def made_up_answers(
    protocol: Protocol, phase: Phase, records: Records, seed: int = 0
) -> dict[str, str]:
    """Simulate a trial's answers, for the screens that recall an earlier one."""
    answers, rng = {}, random.Random(seed)
    for name in phase.asked:
        form = simulated_form(protocol.questions[name], name, records, rng, 1)
        answers[name] = read_form(protocol.questions[name], form, name, records)
    return answers


def trial_preview(
    protocol: Protocol, phase: Phase, condition: str, records: Records, number: int
) -> TrialPreview:
    """Draw a trial's screens. `number` keeps the fields of one page's many forms apart."""
    questions, made_up = protocol.questions, made_up_answers(protocol, phase, records, number)
    keys = {name: key_of(questions[name], records[0] if records else None) for name in phase.asked}
    screens = []
    for place, screen in enumerate(phase.screens):
        view = screen_view(protocol, screen, condition, records, made_up)
        renamed = [replace(q, name=f"{q.name}-{number}") for q in view.questions]
        screens.append(
            (screen_name(phase, place) or "The screen", replace(view, questions=renamed))
        )
    return TrialPreview(phase, condition, records, {n: k for n, k in keys.items() if k}, screens)


def previews(
    protocol: Protocol, trials: Sequence[PlannedTrial], records: Mapping[int, Mapping[str, Any]]
) -> list[TrialPreview]:
    return [
        trial_preview(
            protocol, protocol.phase(t.phase), t.condition, [records[i] for i in t.records], number
        )
        for number, t in enumerate(trials)
    ]
