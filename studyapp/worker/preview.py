"""Every screen of every item, for the researcher."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from protocols import Phase, Protocol, key_of, read_answer, simulated_values
from protocols.answers import Records
from studyapp.design.dealing import PlannedTrial
from studyapp.design.draft import Draft
from studyapp.sittings.invented_texts import example_records
from studyapp.sittings.steps import check_labels
from studyapp.worker.instructions import instructions_for
from studyapp.worker.pages import study_facts
from studyapp.worker.screens import ScreenView, check_view, screen_view
from studyapp.worker.step_pages import screen_name

STYLES = ("pages.css", "screens.css", "researcher.css")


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


def trial_preview(
    protocol: Protocol, phase: Phase, condition: str, records: Records, number: int
) -> TrialPreview:
    """`number` keeps the fields of one page's many forms apart."""
    questions, rng = protocol.questions, random.Random(number)
    made_up = {
        name: read_answer(
            questions[name], simulated_values(questions[name], records, rng, 1), records
        )
        for name in phase.asked
    }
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


def preview_page(draft: Draft, consent: str) -> str:
    """One file that needs no server."""
    terms, protocol, static = draft.terms, draft.terms.protocol, settings.PACKAGE / "static"
    records = {i: draft.records[i].model_dump(mode="json") for i in draft.list_numbers}
    trials = distinct_trials(protocol, (t for s in draft.sittings for t in s.trials), records)
    examples = [
        (p, name) for p in protocol.phases if p.example for name in protocol.conditions_of(p)
    ]
    facts = {
        "styles": [(static / name).read_text("utf-8") for name in STYLES],
        "consent": consent,
        "warnings": terms.rules.content_warnings,
        "instructions": {
            name: instructions_for(terms, name) for name in protocol.conditions or [""]
        },
        "intros": {phase.name: phase.intro for phase in protocol.phases if phase.intro},
        "examples": [
            trial_preview(protocol, phase, name, example_records(protocol, name), len(trials) + n)
            for n, (phase, name) in enumerate(examples)
        ],
        "check": check_view(2, check_labels(protocol))
        if terms.rules.design.attention_checks
        else None,
        "item_count": len(records),
        "trials": previews(protocol, trials, records),
    }
    return render_to_string("dashboard/preview.html", study_facts(terms) | facts)
