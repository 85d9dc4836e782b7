"""Keeping an attempt's `answer_bonus` equal to what its answers have earned."""

from collections.abc import Iterable, Mapping

from protocols import Protocol
from protocols.advice import as_advised
from protocols.bonuses import earned
from protocols.records import Records
from studyapp.models import Answer, Attempt
from studyapp.sittings.steps import Step


def bonuses_add_up(protocol: Protocol) -> bool:
    """Return whether each screen's bonus is its own, so that no earlier answer need be read."""
    return not any(q.penalty or q.bonus_steps for q in protocol.questions.values())


def add_bonus(
    protocol: Protocol, attempt: Attempt, answers: Mapping[str, str], records: Records
) -> None:
    """Add what a scored screen's `answers` earn, where bonuses add up. The caller saves."""
    if records and bonuses_add_up(protocol):
        scored = [(name, answer, records[0]) for name, answer in answers.items()]
        attempt.answer_bonus += earned(protocol, scored, ())


def recount_bonus(protocol: Protocol, attempt: Attempt, to_come: Iterable[Step]) -> None:
    """Count the bonus afresh from the stored answers, where bonuses do not add up.

    `to_come` are the steps that the person may still meet. The caller saves.
    """
    if bonuses_add_up(protocol):
        return
    phases = [phase.name for phase in protocol.phases if phase.is_analysed]
    paid = [name for name, question in protocol.questions.items() if question.affects_bonus]
    answers = Answer.objects.filter(
        trial__attempt=attempt, trial__phase__in=phases, question__in=paid
    )
    # Two screens of a trial may ask one question, but nobody meets both.
    unanswered = {
        (step.position, name)
        for step in to_come
        if step.trial.phase in phases
        for name in step.screen.ask
    }
    scored = []
    for position, name, answer, condition, record in answers.values_list(
        "trial__position", "question", "value", "trial__condition", "trial__item__record"
    ):
        scored.append((name, answer, as_advised(protocol.condition(condition), record)))
        unanswered.discard((position, name))
    attempt.answer_bonus = earned(protocol, scored, [name for _, name in unanswered])
