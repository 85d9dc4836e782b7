"""Moving an attempt on, past the steps whose `when` the person's answers or the text do not meet.

A skipped step keeps its place among the sitting's steps, so that no step's key depends on answers.
"""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from django.utils import timezone

from protocols import Phase, Protocol
from protocols.branching import is_met
from protocols.records import Records
from protocols.values import column_in, question_in
from studyapp.models import Answer, Attempt
from studyapp.sittings.steps import Step, records_at, steps_to_come


def unmet_steps(protocol: Protocol, attempt: Attempt, steps: Iterator[Step]) -> list[Step]:
    """Return those of `steps` that come before the first one that the person meets."""

    @cache
    def stored() -> list[tuple[int, str, str, str]]:
        answers = Answer.objects.filter(trial__attempt=attempt).order_by("pk")
        return list(answers.values_list("trial__position", "trial__phase", "question", "value"))

    def answers_at(step: Step, phase: Phase) -> tuple[dict[str, str], dict[str, str]]:
        """Return the answers of earlier questionnaires, and those of the step's own trial."""
        surveys = {other.name for other in protocol.phases if not other.has_text} - {phase.name}
        once = {name: value for _, asked_in, name, value in stored() if asked_in in surveys}
        own = {name: value for place, _, name, value in stored() if place == step.position}
        return once, attempt.example_answers if step.is_example else own

    def is_unmet(step: Step) -> bool:
        if not (step.phase and step.may_be_skipped):
            return False
        phase, condition = step.phase, step.trial.condition
        when = step.screen.when if step.kind == "screen" else {}
        once: dict[str, str] = {}
        own: dict[str, str] = {}
        if any(map(question_in, (*phase.when, *when))):
            once, own = answers_at(step, phase)
        records: Records = records_at(protocol, step) if any(map(column_in, when)) else []
        # A question that this phase asks is meant as of this trial, even if it was skipped here.
        own = once | {name: own.get(name, "") for name in phase.asked}
        return not (
            is_met(protocol, phase.when, condition, once, None)
            and is_met(protocol, when, condition, own, records[0] if records else None)
        )

    return list(takewhile(is_unmet, steps))


def close_trial(attempt: Attempt, step: Step) -> None:
    """Count the trial of a skipped step as done, if that step was its last."""
    if not (step.phase and step.ends_trial):
        return
    if step.is_example:
        attempt.example_answers = {}
        return
    was_begun = attempt.trials.filter(position=step.position or 0).update(is_complete=True)
    if step.phase.has_text:
        # So that two people who stop at the same point are paid the same, whatever their branch.
        attempt.items_done += 1
        attempt.items_skipped += not was_begun


def finish_trial(protocol: Protocol, attempt: Attempt) -> None:
    """Close the trial of the screen just answered, if the person meets no more of its screens."""
    steps = steps_to_come(protocol, attempt)
    present = next(steps)
    rest = takewhile(lambda step: step.position == present.position, steps)
    if present.position is not None:
        for step in unmet_steps(protocol, attempt, rest):
            close_trial(attempt, step)


def leave_step(attempt: Attempt) -> None:
    attempt.step_shown_at, attempt.retrying = timezone.now(), ""
    attempt.is_clock_running, attempt.revealed, attempt.clicks = False, False, 0
    if attempt.intro:
        attempt.intro = attempt.intro.partition(" ")[2]
    else:
        attempt.steps_done += 1


def skip_unmet(protocol: Protocol, attempt: Attempt) -> None:
    """Move the attempt on to the first step that the person meets. The caller saves it."""
    for step in unmet_steps(protocol, attempt, steps_to_come(protocol, attempt)):
        close_trial(attempt, step)
        leave_step(attempt)
