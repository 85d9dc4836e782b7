"""The bonus for right answers: what a sitting has earned, and the most that it can."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from protocols.answers import is_right
from protocols.branching import most_on_one_path
from protocols.parts import Screen
from protocols.records import Record

if TYPE_CHECKING:
    from protocols.protocol import Protocol

#: A question's name, the stored answer ("" if missing), and the trial's record.
Scored = tuple[str, str, Record | None]


def earned(
    protocol: "Protocol", scored: Iterable[Scored], to_come: Iterable[str] | None = None
) -> int:
    """Return the bonus, in cents, for the answers that a sitting has given in scored phases.

    `to_come` names a question once for each later scored trial that may ask it, and is empty once
    the sitting is finished. Those count as wrong for `bonus_steps`, so nobody reaches a step by
    stopping. Without it, the sitting is taken to be the longest that the protocol allows.
    """
    asked: Counter[str] = Counter()
    right: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    for name, answer, record in scored:
        if (question := protocol.questions[name]).affects_bonus:
            verdict = is_right(question, answer, record)
            asked[name] += 1
            right[name] += verdict is True
            wrong[name] += verdict is False
    if to_come is not None:
        asked.update(to_come)
    elif any(protocol.questions[name].steps for name in asked):
        for group in protocol.groups:
            asked |= _times_asked(protocol, group)
    total = 0
    for name in right:
        question = protocol.questions[name]
        reached = [
            cents for step, cents in question.steps if 100 * right[name] >= step * asked[name]
        ]
        total += question.bonus * right[name] - question.penalty * wrong[name]
        total += max(reached, default=0)
    return max(total, 0)


def largest_bonuses(protocol: "Protocol") -> dict[str, int]:
    """Map each group to the most that one of its sittings can earn for right answers, in cents.

    A branch that depends on an answer or a column is taken to go the way that pays best.
    """
    return {group: _largest_in(protocol, group) for group in protocol.groups}


def _largest_in(protocol: "Protocol", group: str) -> int:
    by_answer = sum(
        trials * _most_for_a_trial(protocol, screens)
        for trials, screens in _scored_trials(protocol, group)
    )
    questions = [protocol.questions[name] for name in _times_asked(protocol, group)]
    return by_answer + sum(max(question.bonus_steps.values(), default=0) for question in questions)


def _times_asked(protocol: "Protocol", group: str) -> Counter[str]:
    """Count the scored trials that may ask each question of someone in `group`."""
    times: Counter[str] = Counter()
    for trials, screens in _scored_trials(protocol, group):
        times.update({name: trials for screen in screens for name in screen.ask})
    return times


def _scored_trials(protocol: "Protocol", group: str) -> list[tuple[int, list[Screen]]]:
    """Pair the number of a group's trials in each phase and condition with their screens."""
    return [
        (trials, [*protocol.screens_under(phase, condition).values()])
        for phase in protocol.phases
        for condition in protocol.conditions_open_to(group, phase)
        if phase.scored and (trials := protocol.texts_under(phase, condition))
    ]


def _most_for_a_trial(protocol: "Protocol", screens: Sequence[Screen]) -> int:
    bonuses = [(s.when, sum(protocol.questions[name].bonus for name in s.ask)) for s in screens]
    return round(most_on_one_path(protocol, bonuses))
