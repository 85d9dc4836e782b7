"""Phases must fit each other and the conditions."""

from math import lcm

from protocols.errors import ProtocolError, phase_place, require_known
from protocols.parts import Phase
from protocols.protocol import Protocol
from protocols.values import question_in


def check_names(protocol: Protocol) -> None:
    """Refuse two parts of one name, and a phase that names a part which it cannot use."""
    tables = {
        "[factors]": list(protocol.factors),
        **{f"[factors.{name}] levels": list(f.levels) for name, f in protocol.factors.items()},
        "[conditions]": list(protocol.conditions),
        "[[phases]]": [phase.name for phase in protocol.phases],
        "[questions]": list(protocol.questions),
    }
    for heading, names in tables.items():
        lower = [name.lower() for name in names]
        if repeated := [name for name in names if lower.count(name.lower()) > 1]:
            raise ProtocolError(f"{heading}: two are named `{repeated[0]}`; rename one.")
    for number, phase in enumerate(protocol.phases):
        for name in phase.conditions:
            _require_condition(protocol, phase_place(phase.name), name)
        if phase.repeat:
            _check_repeat(protocol, phase, protocol.phases[:number])


def check_phases(protocol: Protocol) -> None:
    for number, phase in enumerate(protocol.phases):
        if phase.per_block:
            _check_per_block(protocol, phase, protocol.phases[:number])
        if phase.repeat:
            _require_shared(protocol, phase, protocol.phase(phase.repeat))
        if phase.items:
            _check_items(protocol, phase, phase.items)
        if not phase.has_text:
            _check_questionnaire(protocol, phase)
    for name in protocol.conditions or [""]:
        if not any(protocol.texts_under(phase, name) for phase in protocol.phases):
            place = f"[conditions.{name}]" if name else "[[phases]]"
            if protocol.factors:
                place = f"[[phases]], under `{name}`"
            fixed = ", apart from `texts`" if any(p.texts for p in protocol.phases) else ""
            raise ProtocolError(
                f"{place}: no phase gives people a text{fixed}; add one with `items`."
            )


def _require_condition(protocol: Protocol, place: str, name: str) -> None:
    for factor, table in protocol.factors.items():
        if name in table.levels and name not in protocol.conditions:
            raise ProtocolError(
                f"{place}, conditions: `{name}` is a level; write "
                f'when = {{ {factor} = "{name}" }} in place of `conditions`.'
            )
    fix = "" if protocol.factors else f"add [conditions.{name}]"
    require_known(place, "condition", name, protocol.conditions, fix)


def _check_repeat(protocol: Protocol, phase: Phase, earlier: tuple[Phase, ...]) -> None:
    place, name = f"{phase_place(phase.name)}, repeat", str(phase.repeat)
    require_known(place, "phase", name, [other.name for other in protocol.phases], "")
    source = protocol.phase(name)
    if source not in earlier or not (source.items or source.texts):
        raise ProtocolError(
            f"{place}: `{name}` is not an earlier phase with `items` or `texts`; name one."
        )


def _check_per_block(protocol: Protocol, phase: Phase, earlier: tuple[Phase, ...]) -> None:
    place = phase_place(phase.name)
    if not protocol.in_blocks:
        needed = "a factor with" if protocol.factors else "[conditions] and"
        raise ProtocolError(f'{place}: `per_block` needs {needed} assign = "within".')
    before = next((other for other in reversed(earlier) if not other.per_block), None)
    if before is None or before.example or not before.has_text:
        raise ProtocolError(
            f"{place}: `per_block` follows the blocks of the phase before it; "
            "put it right after one with `items` or `repeat`."
        )
    blocks = set(map(protocol.block_of, protocol.conditions_of(before)))
    wanted = [protocol.block_of(name) for name in protocol.conditions_of(phase)]
    if (absent := [name for name in wanted if name not in blocks]) and (
        phase.conditions or absent == wanted
    ):
        raise _no_block(phase, before, absent[0])


def _require_shared(protocol: Protocol, phase: Phase, source: Phase) -> None:
    """Refuse a repeat under a condition that had none of the texts, since each keeps its own."""
    for name in protocol.conditions_of(phase):
        if name not in protocol.conditions_sharing(protocol.group_of(name), phase):
            raise _no_block(phase, source, name)


def _no_block(phase: Phase, source: Phase, name: str) -> ProtocolError:
    return ProtocolError(
        f"{phase_place(phase.name)}, {'conditions' if phase.conditions else 'when'}: "
        f"`{source.name}` has no texts under `{name}`; remove it here, or add it there."
    )


def _check_questionnaire(protocol: Protocol, phase: Phase) -> None:
    """Refuse `conditions` that part those which the questionnaire asks about together."""
    stored = {protocol.name_in(phase, name) for name in phase.conditions}
    for name in protocol.conditions:
        if name not in phase.conditions and protocol.name_in(phase, name) in stored:
            by_block = protocol.in_blocks and not phase.per_block
            raise ProtocolError(
                f"{phase_place(phase.name)}: within people, everyone goes through this phase once"
                f"{' a block' if phase.per_block else ''}. "
                f"Remove `conditions`{', or add per_block = true' if by_block else ''}."
            )


def _check_items(protocol: Protocol, phase: Phase, items: int) -> None:
    counts = {len(protocol.conditions_open_to(group, phase)) for group in protocol.groups} - {0}
    # A phase that depends on an answer cannot promise each text its raters in any case.
    if (over := items % (step := lcm(*counts))) and not any(map(question_in, phase.when)):
        fitting = [str(n) for n in (items - over, items - over + step) if n]
        uneven = max(count for count in counts if items % count)
        raise ProtocolError(
            f"{phase_place(phase.name)}, items: {items} cannot be split equally among {uneven} "
            f"conditions; use {' or '.join(fitting)}."
        )
