"""Every screen of a trial with its answer keys, for the researcher."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from protocols import Phase, Protocol, key_of, read_answer, simulated_values
from protocols.answers import Records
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
    """By phase, then text. Two explanations side by side count once, whichever is A."""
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
    """For the screens that recall an earlier answer."""
    questions, rng = protocol.questions, random.Random(seed)
    return {
        name: read_answer(
            questions[name], simulated_values(questions[name], records, rng, 1), records
        )
        for name in phase.asked
    }


def trial_preview(
    protocol: Protocol, phase: Phase, condition: str, records: Records, number: int
) -> TrialPreview:
    """`number` keeps the fields of one page's many forms apart."""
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
