"""Warnings about the texts that a design has dealt, for `plan`, `preview` and `publish`."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from protocols.pointless_trials import compares_identical_sides, shows_empty_prose
from studyapp.design.assignment.fixed_texts import examples_among
from studyapp.design.draft import Draft
from studyapp.folder.study import Study
from studyapp.words import count, some

#: A label must exceed its fair share of a phase by this many texts to earn a warning.
LOPSIDED_TEXTS = 2


def text_warnings(study: Study, draft: Draft) -> list[str]:
    return [*pointless_trials(study, draft), *unbalanced_predictions(draft)]


def pointless_trials(study: Study, draft: Draft) -> Iterator[str]:
    """Name the texts whose two sides look the same, or whose explanation in prose is empty."""
    protocol, identical, empty = draft.terms.protocol, set(), set()
    if not protocol.conditions:
        return
    for trial in {trial for s in draft.sittings for trial in s.trials if trial.records}:
        records = [draft.records[index] for index in trial.records]
        phase, text = protocol.phase(trial.phase), records[0]
        if shows_empty_prose(protocol, phase, trial.condition, text.columns):
            empty.add(text.text_id)
        if len(records) == 2:
            sides = [record.model_dump() for record in records]
            if compares_identical_sides(protocol, phase, trial.condition, sides):
                identical.add(text.text_id)
    fix = (
        "Before the study opens, name such texts in [explain] skip, and run `secondguess explain`."
        if study.explanations_run.exists()
        else f"Before the study opens, replace such texts in {study.explanations.name}."
    )
    if identical:
        yield (
            f"A and B look the same on {count(len(identical), 'text')}, where a choice between "
            f"them would still count as a preference: {some(sorted(identical), 20)}. {fix}"
        )
    if empty:
        yield (
            f"the explanation in prose is empty for {count(len(empty), 'text')}, where people "
            f"would have no explanation to read: {some(sorted(empty), 20)}. {fix}"
        )


def unbalanced_predictions(draft: Draft) -> Iterator[str]:
    """Warn if people guess the prediction, and always giving one label would score too well."""
    protocol = draft.terms.protocol
    if protocol.balance_predictions or sum(bool(phase.items) for phase in protocol.phases) < 2:
        return
    # The labels counted below are the model's own, which such a condition does not show.
    if any(condition.prediction for condition in protocol.conditions.values()):
        return
    guessed = {
        phase.name
        for phase in protocol.phases
        if phase.is_analysed and any(protocol.questions[q].key == "prediction" for q in phase.asked)
        if not protocol.phase(phase.repeat or phase.name).texts
    }
    in_dataset: dict[str, Counter[str | None]] = defaultdict(Counter)
    for item in examples_among(protocol, draft.items):
        in_dataset[item.dataset][item.predicted_label] += 1
    for sitting in draft.sittings:
        overall = in_dataset[sitting.dataset]
        for phase in sorted(guessed):
            trials = (trial for trial in sitting.trials if trial.phase == phase)
            labels = Counter(draft.records[trial.records[0]].predicted_label for trial in trials)
            for label, number in labels.items():
                if number >= labels.total() * overall[label] / overall.total() + LOPSIDED_TEXTS:
                    yield (
                        f"always guessing {label!r} scores {number / labels.total():.0%} in the "
                        f"phase `{phase}` of one list. Before the study opens, put "
                        "balance_predictions = true at the top of the protocol."
                    )
                    return
