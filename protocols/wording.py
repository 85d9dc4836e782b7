"""The five questions, as study.toml adjusts them."""

import tomllib
from collections.abc import Mapping
from typing import Any

from protocols.loading import builtin, builtin_text, protocol_from
from protocols.protocol import Protocol
from protocols.question import Question


def five_questions(
    wording: Mapping[str, Any],
    *,
    items: int,
    practice: bool,
    primary: Mapping[str, Any] | None = None,
) -> Protocol:
    """The built-in `uncertainty`, with any keys of study.toml's [wording] and its `primary`."""
    table = tomllib.loads(builtin_text("uncertainty"))
    table["instructions"] = wording.get("instructions", table["instructions"])
    for name, question in table["questions"].items():
        question["prompt"] = wording.get(name, question["prompt"])
        if labels := wording.get(f"{name}_options"):
            if "options" in question:
                question["options"] = dict(zip(question["options"], labels, strict=True))
            else:
                question["labels"] = labels
    example, main = table["phases"]
    table["phases"] = [example] * practice + [main | {"items": items}]
    table["analysis"]["primary"] |= {k: v for k, v in (primary or {}).items() if v is not None}
    return protocol_from(table, source="study.toml")


def is_five_questions(protocol: Protocol) -> bool:
    """Whether its screens are the built-in ones, however they are worded."""
    screens = [phase.screens for phase in protocol.phases if not phase.example]
    return not protocol.conditions and screens == [builtin("uncertainty").phase("main").screens]


def has_five_answers(protocol: Protocol) -> bool:
    """Whether it also takes the same answers as the built-in one, under the same keys."""

    def answers(questions: Mapping[str, Question]) -> dict[str, object]:
        return {
            name: (q.type, q.key, q.several, list(q.options), q.scale_points)
            for name, q in questions.items()
        }

    same_answers = answers(protocol.questions) == answers(builtin("uncertainty").questions)
    return same_answers and is_five_questions(protocol)
