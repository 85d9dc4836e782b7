"""Whether a screen's or a phase's `when` is met."""

import json
from collections.abc import Mapping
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
