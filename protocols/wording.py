"""The five questions: how study.toml adjusts them, and how they are analysed."""

import tomllib
from collections.abc import Mapping
from typing import Any

from protocols.loading import builtin, builtin_text, protocol_from
from protocols.protocol import Protocol
from protocols.question import Question

#: The options of [analysis] that `paper = true` implies.
PAPER_OPTIONS = {
    "tested": ("q1", "q3", "q2"),
    "all_pairs": True,
    "between_questions": ("q3", "q1"),
    "net_of_baseline": True,
    "shared_cells": True,
}


def five_questions(
    wording: Mapping[str, Any],
    *,
    items: int,
    practice: bool,
    primary: Mapping[str, Any] | None = None,
) -> Protocol:
    """Return the built-in `uncertainty`, with study.toml's [wording] and its `primary`.

    `items` is the most texts in a sitting, and `practice` keeps the worked example.
    """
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
    main |= {"items": items}
    table["phases"] = [example, main] if practice else [main]
    table["analysis"]["primary"] |= {k: v for k, v in (primary or {}).items() if v is not None}
    return protocol_from(table, source="study.toml")


def is_five_questions(protocol: Protocol) -> bool:
    """Return whether a protocol's screens are the built-in five, however they are worded."""
    screens = [phase.screens for phase in protocol.phases if not phase.example]
    return not protocol.conditions and screens == [builtin("uncertainty").phase("main").screens]


def has_five_answers(protocol: Protocol) -> bool:
    """Return whether a protocol's answers fit annotations.csv: the five screens and their keys."""

    def answers(questions: Mapping[str, Question]) -> dict[str, object]:
        return {
            name: (q.type, q.key, q.several, list(q.options), q.scale_points)
            for name, q in questions.items()
        }

    same_answers = answers(protocol.questions) == answers(builtin("uncertainty").questions)
    return same_answers and is_five_questions(protocol)


def as_meant(protocol: Protocol, *, has_items: bool = True) -> Protocol:
    """Return the protocol with its unset [analysis] options filled in. Do not store the result.

    The five questions get the paper's analysis without declaring it, since frozen studies rely on
    that, unless their primary comparison is on a question without a key. `has_items` says whether
    every answer has the model, dataset, method and two confidences that the paper's tables need.
    """
    plan = protocol.analysis
    is_paper = plan.paper
    if is_paper is None:
        is_keyed = plan.primary is None or plan.primary.question in (None, "q1", "q3")
        is_paper = (
            is_keyed
            and not plan.is_extended
            and has_five_answers(protocol)
            and protocol.phases[-1].is_analysed
        )
    implied = PAPER_OPTIONS if is_paper and has_items else {}
    unset = {key: value for key, value in implied.items() if getattr(plan, key) is None}
    return with_analysis(protocol, **unset, paper=is_paper and has_items)


def with_analysis(protocol: Protocol, **keys: object) -> Protocol:
    """Return a copy of the protocol with these keys of [analysis] replaced, and not checked."""
    return protocol.model_copy(update={"analysis": protocol.analysis.model_copy(update=keys)})
