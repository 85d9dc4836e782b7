"""Factors must cross into conditions that can be named and drawn."""

from collections.abc import Iterator

from protocols.errors import ProtocolError
from protocols.factors import ADDED_UP
from protocols.parts import Level
from protocols.protocol import Protocol

#: [analysis] splits measures by these, as it does by a factor.
RESERVED = ("gold", "revealed", "advice_right")


def check_factors(protocol: Protocol) -> None:
    _check_assign(protocol)
    for name in protocol.factors:
        if name.lower() in RESERVED:
            raise ProtocolError(
                f"[factors.{name}]: the analysis uses the name `{name}`; choose another."
            )
    for factor, place, level in placed_levels(protocol):
        if level.instructions and protocol.all_factors[factor].assign == "trial":
            raise ProtocolError(
                f"{place}instructions: what changes from trial to trial has no page for them. "
                'Move them to the top of the file, or use assign = "within".'
            )
    _check_one_factor_sets_each_key(protocol)
    if protocol.factors:
        _check_drawn(protocol)


def placed_levels(protocol: Protocol) -> Iterator[tuple[str, str, Level]]:
    """Yield each level or condition as written, with its factor and its place, up to the key."""
    for factor, table in protocol.all_factors.items():
        for name, level in table.levels.items():
            in_factor = f"[factors.{factor}] levels.{name}."
            yield factor, in_factor if protocol.factors else f"[conditions.{name}] ", level


def _check_assign(protocol: Protocol) -> None:
    if "assign" not in protocol.model_fields_set:
        return
    if protocol.factors:
        raise ProtocolError("assign: each factor has its own; move it under each [factors.NAME].")
    if not protocol.conditions and protocol.assign != "within":
        raise ProtocolError(
            "assign: without [conditions.NAME] tables, everyone meets every method. "
            "Add conditions, or remove `assign`."
        )


def _check_one_factor_sets_each_key(protocol: Protocol) -> None:
    set_by: dict[str, str] = {}
    for factor, place, level in placed_levels(protocol):
        headings = (f"headings.{fact}" for fact in level.headings)
        for key in [*sorted(level.model_fields_set - set(ADDED_UP)), *headings]:
            if set_by.setdefault(key, factor) != factor:
                by_column = f', and choose a column by both, as in "column:NAME_{{{factor}}}"'
                names_columns = key in ("explanation", "prediction", "confidence")
                raise ProtocolError(
                    f"{place}{key}: [factors.{set_by[key]}] sets `{key}` too. "
                    f"Set it in one factor only{by_column if names_columns else ''}."
                )


def _check_drawn(protocol: Protocol) -> None:
    for name, condition in protocol.conditions.items():
        if fault := condition.fault():
            raise ProtocolError(f"[factors], under `{name}`: {fault}.")
    for _, place, level in placed_levels(protocol):
        if "display" in level.model_fields_set and not protocol.methods:
            raise ProtocolError(
                f"{place}display: it draws a method's scores; name one in a level's `explanation`."
            )
