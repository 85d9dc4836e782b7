"""The factors, levels and splits of an effect, in the researcher's own words."""

import re
from typing import Any

from analysis.measuring.splits import is_of_the_text
from analysis.rendering.wording import listed, method_name, one_line
from protocols import Protocol
from protocols.values import column_in, is_split, question_in

SPLIT_VALUES = {
    "advice_right": {"true": "Right advice", "false": "Wrong advice"},
    "revealed": {"true": "Button pressed", "false": "Button not pressed"},
}
SPLIT_NAMES = {
    "advice_right": "whether the advice was right",
    "revealed": "whether the button was pressed",
    "gold": "the gold label",
}


def factor_name(name: str) -> str:
    """Name a factor or a split in a sentence."""
    if asked := question_in(name):
        return f"the answer to “{asked}”"
    return SPLIT_NAMES.get(name) or f"“{column_in(name) or name}”"


def level_name(protocol: Protocol, name: str, level: str) -> str:
    """Name one level of a factor, or one value of a split."""
    if name in SPLIT_VALUES:
        return SPLIT_VALUES[name].get(level, level)
    if asked := question_in(name):
        return f"{asked} = {protocol.questions[asked].options.get(level, level)}"
    if is_split(name):
        return f"{column_in(name) or 'gold label'} = {level}"
    if not protocol.conditions:
        return method_name(level)
    titles = {key: one_line(own.title) for key, own in protocol.all_factors[name].levels.items()}
    if not (title := titles.get(level)):
        return f"{name} = {level}" if protocol.factors else level
    return title if list(titles.values()).count(title) == 1 else f"{title} ({level})"


def effect_names(c: Any, protocol: Protocol) -> list[str]:
    """Cut the `effect` of a row of comparisons.csv into its names. A split's may hold a colon."""
    splits = sorted(protocol.analysis.by, key=len, reverse=True)
    return re.findall("|".join([*(f"{re.escape(s)}(?=:|$)" for s in splits), "[^:]+"]), c.effect)


def level_pairs(c: Any, protocol: Protocol) -> list[tuple[str, str]]:
    """Name the first and the second level of each name in an effect."""
    names = effect_names(c, protocol)
    if not c.first:
        return [(f"one level of {name}", "another") for name in names]
    first, second = (side.split(":", len(names) - 1) for side in (c.first, c.second))
    return [
        (level_name(protocol, name, a), level_name(protocol, name, b))
        for name, a, b in zip(names, first, second, strict=True)
    ]


def contrast_label(c: Any, protocol: Protocol) -> str:
    """Write an effect for a table, as in "(A − B) × (C − D)"."""
    pairs = [" − ".join(pair) for pair in level_pairs(c, protocol)]
    return " × ".join(f"({pair})" for pair in pairs) if pairs[1:] else pairs[0]


def inner_gap(c: Any, protocol: Protocol) -> str:
    """Word what an interaction compares between the two levels of its last name."""
    (first, second), *others = level_pairs(c, protocol)[:-1]
    return f"“{first}” minus “{second}”" + "".join(f", in “{a}” minus in “{b}”" for a, b in others)


def self_chosen(c: Any, protocol: Protocol) -> str:
    """Say that an effect of what people chose shows no cause, or return ""."""
    names = effect_names(c, protocol)
    chosen = [
        f"their answer to “{question_in(name)}”" if question_in(name) else "whether to press"
        for name in names
        if is_split(name) and not is_of_the_text(name)
    ]
    return f"people chose {listed(chosen)} themselves, so this shows no cause" if chosen else ""
