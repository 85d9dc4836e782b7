"""Phases must fit each other and the conditions."""

from protocols.errors import ProtocolError, phase_place, require_known
from protocols.parts import Phase
from protocols.protocol import Protocol


def check_phases(protocol: Protocol) -> None:
    _check_names(protocol)
    if (
        not protocol.conditions
        and "assign" in protocol.model_fields_set
        and protocol.assign != "within"
    ):
        raise ProtocolError(
            "assign: without [conditions.NAME] tables, everyone meets every method. "
            "Add conditions, or remove `assign`."
        )
    for number, phase in enumerate(protocol.phases):
        place, earlier = phase_place(phase.name), protocol.phases[:number]
        for name in phase.conditions:
            require_known(place, "condition", name, protocol.conditions, f"add [conditions.{name}]")
        if phase.repeat:
            _check_repeat(protocol, phase, earlier)
        if phase.per_block:
            _check_per_block(protocol, phase, earlier)
        elif protocol.in_blocks:
            _check_blocks(protocol, phase)
    for name in protocol.conditions or [""]:
        if not any(protocol.texts_under(phase, name) for phase in protocol.phases):
            place = f"[conditions.{name}]" if name else "[[phases]]"
            raise ProtocolError(f"{place}: no phase gives people a text; add one with `items`.")


def _check_names(protocol: Protocol) -> None:
    tables = {
        "[conditions]": list(protocol.conditions),
        "[[phases]]": [phase.name for phase in protocol.phases],
        "[questions]": list(protocol.questions),
    }
    for heading, names in tables.items():
        lower = [name.lower() for name in names]
        if repeated := [name for name in names if lower.count(name.lower()) > 1]:
            raise ProtocolError(f"{heading}: two are named `{repeated[0]}`; rename one.")


def _check_repeat(protocol: Protocol, phase: Phase, earlier: tuple[Phase, ...]) -> None:
    place, name = f"{phase_place(phase.name)}, repeat", str(phase.repeat)
    require_known(place, "phase", name, [other.name for other in protocol.phases], "")
    source = protocol.phase(name)
    if source not in earlier or not source.items:
        raise ProtocolError(f"{place}: `{name}` is not an earlier phase with `items`; name one.")
    if protocol.in_blocks:
        _require_blocks(protocol, phase, source)


def _check_per_block(protocol: Protocol, phase: Phase, earlier: tuple[Phase, ...]) -> None:
    place = phase_place(phase.name)
    if not protocol.in_blocks:
        raise ProtocolError(f'{place}: `per_block` needs [conditions] and assign = "within".')
    before = next((other for other in reversed(earlier) if not other.per_block), None)
    if before is None or not (before.items or before.repeat):
        raise ProtocolError(
            f"{place}: `per_block` follows the blocks of the phase before it; "
            "put it right after one with `items` or `repeat`."
        )
    _require_blocks(protocol, phase, before)


def _require_blocks(protocol: Protocol, phase: Phase, source: Phase) -> None:
    for name in phase.conditions:
        if name not in protocol.conditions_of(source):
            raise ProtocolError(
                f"{phase_place(phase.name)}, conditions: `{source.name}` has no block of "
                f"`{name}`; remove it here, or add it there."
            )


def _check_blocks(protocol: Protocol, phase: Phase) -> None:
    place, blocks = phase_place(phase.name), len(protocol.conditions_of(phase))
    if phase.conditions and not (phase.items or phase.repeat):
        raise ProtocolError(
            f"{place}: within people, everyone goes through this phase once. "
            "Remove `conditions`, or add per_block = true."
        )
    if phase.items and (over := phase.items % blocks):
        fitting = [str(n) for n in (phase.items - over, phase.items - over + blocks) if n]
        raise ProtocolError(
            f"{place}, items: {phase.items} cannot be split equally among {blocks} conditions; "
            f"use {' or '.join(fitting)}."
        )
