"""Factors, and the conditions that crossing their levels gives."""

from collections.abc import Collection, Mapping
from itertools import product
from typing import Any, Literal

from pydantic import Field

from protocols import limits
from protocols.parts import Condition, Level
from protocols.section import Section
from protocols.values import Name

Assign = Literal["between", "within", "trial"]
#: From a factor's name to one of its levels.
Levels = dict[str, str]

#: The name of the one factor that [conditions] amount to.
CONDITION = "condition"
#: Several factors may set these keys. Of `headings`, each may set other facts.
ADDED_UP = ("instructions", "hide", "title", "headings")


class Factor(Section):
    """One thing that the experiment varies."""

    #: One level for each person, for each block, or for each trial.
    assign: Assign = "between"
    #: The first is the reference.
    levels: dict[Name, Level] = Field(min_length=1, max_length=limits.CONDITIONS)


def crossing(
    factors: Mapping[str, Factor], assigns: Collection[str] = ("between", "within", "trial")
) -> dict[str, Levels]:
    """Name each combination of the levels of those `factors` whose `assign` is in `assigns`.

    With no such factor, the result is the one empty combination, named "".
    """
    chosen = {name: factor.levels for name, factor in factors.items() if factor.assign in assigns}
    return {
        ".".join(levels): dict(zip(chosen, levels, strict=True))
        for levels in product(*chosen.values())
    }


def combined(factors: Mapping[str, Factor], levels: Levels) -> Condition:
    """Return the condition that one level of each of some `factors` makes."""
    parts = [factors[factor].levels[level] for factor, level in levels.items()]
    keys: dict[str, Any] = {}
    for part in parts:
        keys |= part.model_dump(exclude_defaults=True, exclude=set(ADDED_UP))
    keys["instructions"] = "\n\n".join(part.instructions for part in parts if part.instructions)
    keys["hide"] = list(dict.fromkeys(fact for part in parts for fact in part.hide))
    keys["headings"] = {fact: text for part in parts for fact, text in part.headings.items()}
    if any(part.title for part in parts):
        titles = (part.title or name for name, part in zip(levels.values(), parts, strict=True))
        keys["title"] = ", ".join(titles)
    keys["explanation"] = [filled(name, levels) for name in keys.get("explanation", ())]
    for key in keys.keys() & {"prediction", "confidence"}:
        keys[key] = filled(keys[key], levels)
    # A factor of displays may be crossed with one that has a level with no method.
    if len(factors) > 1 and not Level(explanation=keys["explanation"]).methods:
        keys.pop("display", None)
    # Not checked here: the levels of some factors need not be drawable without the others.
    return Condition.model_construct(**dict(Level(**keys)))


def filled(column: str, levels: Levels) -> str:
    """Return a column's name with each `{FACTOR}` in it replaced by that factor's level."""
    for factor, level in levels.items():
        column = column.replace(f"{{{factor}}}", level)
    return column
