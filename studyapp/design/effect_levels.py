"""Checking the declared effects against the values that only the study's texts can tell."""

from collections.abc import Sequence

from explain import Record
from protocols import Phase, Protocol
from protocols.analysis_plan import Primary
from protocols.errors import ProtocolError, require_known
from protocols.factors import CONDITION
from protocols.measures import in_sorted_order
from protocols.values import column_in, question_in


def check_effect_levels(protocol: Protocol, items: Sequence[Record]) -> None:
    """Refuse a level that no text has, and a primary effect that would not be one contrast."""
    for place, entry in protocol.analysis.declared.items():
        for number, name in enumerate(entry.effect):
            if (found := values_of(name, protocol, protocol.phase(entry.phase), items)) is not None:
                check_values(place, entry, number, found, entry is protocol.analysis.primary)


def check_values(
    place: str, entry: Primary, number: int, found: set[str], is_primary: bool
) -> None:
    # The analysis is slow to import, and few protocols come this far.
    from analysis.answers.cells import folded, is_missing

    name = entry.effect[number]
    values = in_sorted_order([value for value in found if value.strip() and not is_missing(value)])
    if len(values) < 2:
        raise ProtocolError(
            f"{place}: `{name}` has no effect to test, since the study's texts do not differ in "
            "it; name another effect, or draw other texts."
        )
    named = [entry.levels(side)[number] for side in (entry.first, entry.second) if side]
    for level in named:
        if folded(level) not in map(folded, values):
            require_known(f"{place}, effect `{name}`", "value", level, values, "")
    if is_primary and not named and len(values) > 2:
        first, second = (
            ":".join(value if other == name else "LEVEL" for other in entry.effect)
            for value in (values[1], values[0])
        )
        raise ProtocolError(
            f"{place}: it must be one contrast, but `{name}` has {len(values):,} values in this "
            f'study; add two, such as first = "{first}", second = "{second}".'
        )


def values_of(
    name: str, protocol: Protocol, phase: Phase, items: Sequence[Record]
) -> set[str] | None:
    """Return the values of a factor or split in a phase, or None if the protocol gives them."""
    source = protocol.phase(phase.repeat) if phase.repeat else phase
    fixed = source.name if source.texts else None
    own = [item for item in items if protocol.fixed_phase_of(item.columns) == fixed]
    if name == "gold":
        return {item.gold_label or "" for item in own}
    if column := column_in(name):
        return {item.columns[column] for item in own}
    if (asked := question_in(name)) and protocol.questions[asked].gives_label:
        return {label for item in own for label in item.labels}
    if name == CONDITION and not protocol.conditions:
        return {item.method or "" for item in items}
    return None
