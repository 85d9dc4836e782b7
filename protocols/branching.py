"""Whether a screen's or a phase's `when` is met."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from protocols.records import Record
from protocols.values import When, column_in, question_in

if TYPE_CHECKING:
    from protocols.protocol import Protocol


def may_meet(when: When, levels: Mapping[str, str]) -> bool:
    """Return whether someone at these `levels` can meet `when`, given a fitting answer and text."""
    return all(levels[factor] in when[factor] for factor in when.keys() & levels.keys())


def is_met(
    protocol: "Protocol",
    when: When,
    condition: str,
    answers: Mapping[str, str],
    record: Record | None,
) -> bool:
    """Return whether `when` is met under `condition`, on the text of `record`.

    `answers` holds the stored answers of this trial, and of the questions that were asked once.
    """

    def found(key: str) -> list[str]:
        if name := question_in(key):
            answer = answers.get(name, "")
            return json.loads(answer) if answer and protocol.questions[name].several else [answer]
        if column := column_in(key):
            return [record["columns"][column].strip()] if record else []
        return [protocol.levels(condition)[key]]

    return all(set(found(key)) & set(wanted) for key, wanted in when.items())


def go_together(protocol: "Protocol", whens: Sequence[When]) -> bool:
    """Return whether one person, on one text, can meet all of `whens`."""
    for key in {key for when in whens for key in when}:
        allows_several = (name := question_in(key)) and protocol.questions[name].several
        wanted = [set(when[key]) for when in whens if key in when]
        if not allows_several and not set.intersection(*wanted):
            return False
    return True


def most_on_one_path(
    protocol: "Protocol", amounts: Sequence[tuple[When, float]], met: Sequence[When] = ()
) -> float:
    """Return the largest sum of `amounts` whose `when`s one person can meet, as well as `met`."""
    left = [(w, amount) for w, amount in amounts if amount and go_together(protocol, [*met, w])]
    if go_together(protocol, [*met, *(when for when, _ in left)]):
        return sum(amount for _, amount in left)
    (when, amount), *later = left
    with_first = amount + most_on_one_path(protocol, later, [*met, when])
    if not any(when.keys() & other.keys() for other, _ in later):
        return with_first
    return max(with_first, most_on_one_path(protocol, later, met))
