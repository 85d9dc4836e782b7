"""Keeping an attempt's `answer_bonus` equal to what its answers have earned."""

from collections.abc import Mapping

from protocols import Protocol
from protocols.advice import as_advised
from protocols.bonuses import earned
from protocols.records import Records
from studyapp.models import Answer, Attempt


def update_bonus(
    protocol: Protocol, attempt: Attempt, answers: Mapping[str, str], records: Records
) -> None:
    """Take in a scored screen's `answers`, which are already stored. The caller saves."""
    questions = protocol.questions
    paid = [name for name, q in questions.items() if q.bonus or q.penalty or q.bonus_steps]
    if answers.keys().isdisjoint(paid):
        return
    if not any(question.penalty or question.bonus_steps for question in questions.values()):
        # Plain bonuses add up, so the earlier answers need not be read again.
        scored = [(name, answer, records[0]) for name, answer in answers.items()]
        attempt.answer_bonus += earned(protocol, scored)
        return
    phases = [phase.name for phase in protocol.phases if phase.scored]
    stored = Answer.objects.filter(
        trial__attempt=attempt, trial__phase__in=phases, question__in=paid
    ).values_list("question", "value", "trial__condition", "trial__item__record")
    scored = [
        (name, answer, as_advised(protocol.condition(condition), record))
        for name, answer, condition, record in stored
    ]
    attempt.answer_bonus = earned(protocol, scored)
