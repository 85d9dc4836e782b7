"""A split must be one that the answers can give, and an effect one that the design can show."""

from protocols.analysis_plan import NEEDS_ADVICE, Primary
from protocols.errors import ProtocolError, require_known
from protocols.factors import CONDITION
from protocols.measures import conditions_with, split_values
from protocols.protocol import Protocol
from protocols.values import SPLITS, is_split, question_in


def check_splits(protocol: Protocol) -> None:
    place, phases = "[analysis] by", [phase for phase in protocol.phases if phase.is_analysed]
    for split in protocol.analysis.by:
        if (name := question_in(split)) is None:
            if not any(phase.has_text for phase in phases):
                raise ProtocolError(f"{place}: `{split}` needs a phase with texts; remove it.")
            continue
        require_known(place, "question", name, protocol.questions, "")
        if not protocol.questions[name].has_one_value:
            raise ProtocolError(
                f"{place}: an answer to `{name}` is not one value, so it cannot split the others; "
                "name a question with one choice, label or number."
            )
        if not any(name in phase.asked for phase in phases):
            raise ProtocolError(f"{place}: no scored phase asks `{name}`; name another question.")


def check_effect(protocol: Protocol, place: str, entry: Primary) -> None:
    levels = {name: _levels(protocol, place, entry, name) for name in entry.effect}
    if entry.first is None or entry.second is None:
        many = [name for name, known in levels.items() if len(known) > 2]
        if many and entry is protocol.analysis.primary:
            first, second = (
                ":".join(known[n] if known else "VALUE" for known in levels.values())
                for n in (1, 0)
            )
            raise ProtocolError(
                f"{place}: it must be one contrast, but `{many[0]}` has {len(levels[many[0]])} "
                f'levels; add two, such as first = "{first}", second = "{second}".'
            )
        return
    sides = entry.levels(entry.first), entry.levels(entry.second)
    if any(len(side) != len(levels) for side in sides):
        raise ProtocolError(
            f"{place}: `first` and `second` each need one level of {' and one of '.join(levels)}, "
            "in that order; join them with a colon."
        )
    for (name, known), *pair in zip(levels.items(), *sides, strict=True):
        for level in pair if known else ():
            require_known(f"{place}, effect `{name}`", "level", level, known, "")
        if pair[0] == pair[1]:
            raise ProtocolError(
                f"{place}: `first` and `second` have the same level of `{name}`; change one, or "
                "remove it from `effect`."
            )


def _levels(protocol: Protocol, place: str, entry: Primary, name: str) -> list[str]:
    """List the levels at which the measure exists, or none if only the data can tell them."""
    phase, question = protocol.phase(entry.phase), entry.question or ""
    if is_split(name):
        _check_split(protocol, place, entry, name)
        return split_values(protocol, name)
    require_known(
        place, "factor or split", name, [*(protocol.all_factors or [CONDITION]), *SPLITS], ""
    )
    if not protocol.conditions:
        return []
    having = map(protocol.levels, conditions_with(protocol, entry.measure, phase, question))
    met = {levels[name] for levels in having if name in levels}
    if len(met) < 2:
        reason = f"exists only at its level `{min(met)}`" if met else "is under none of its levels"
        raise ProtocolError(
            f"{place}: `{name}` has no effect to test, since `{entry.measure}` on `{question}` "
            f"{reason}; name another effect or question."
        )
    return [level for level in protocol.all_factors[name].levels if level in met]


def _check_split(protocol: Protocol, place: str, entry: Primary, split: str) -> None:
    phase, name = protocol.phase(entry.phase), question_in(split)
    once = [p for p in protocol.phases if p.is_analysed and not (p.has_text or p.per_block)]
    if not (any(name in p.asked for p in [phase, *once]) if name else phase.has_text):
        raise ProtocolError(
            f"{place}: the answers in `{phase.name}` have no `{split}`; name another effect."
        )
    if split == "advice_right" and entry.measure in NEEDS_ADVICE:
        raise ProtocolError(
            f"{place}: `{entry.measure}` exists at only one value of `advice_right`; use "
            '`measure = "agreement"`, or remove the split from `effect`.'
        )
