"""Trials that can be drawn, but that give people nothing to judge."""

from collections.abc import Mapping, Sequence

from protocols.branching import may_meet
from protocols.displays import DISPLAYS
from protocols.facts import highlighted_kinds, shown_display, shown_facts
from protocols.parts import Condition, Phase, Screen
from protocols.protocol import Protocol
from protocols.records import Record, Records, word_at
from protocols.spreadsheet_errors import is_empty_cell
from protocols.values import column_in


def shows_empty_prose(
    protocol: Protocol, phase: Phase, condition: str, cells: Mapping[str, str]
) -> bool:
    """Say whether a trial shows an explanation in prose whose cell, among `cells`, is empty."""
    column = protocol.condition(condition).prose_column
    return (
        column is not None
        and is_empty_cell(cells[column])
        and any(
            "explanation" in shown_facts(protocol, screen, condition)
            for screen in _screens_met(protocol, phase, condition, cells)
        )
    )


def compares_identical_sides(
    protocol: Protocol, phase: Phase, condition: str, records: Records
) -> bool:
    """Say whether a trial asks people to choose between two `records` that look the same."""
    rules = protocol.condition(condition)
    for screen in _screens_met(protocol, phase, condition, records[0].get("columns") or {}):
        if any(protocol.questions[name].compares_methods for name in screen.ask):
            facts = shown_facts(protocol, screen, condition)
            first, second = (_appearance(rules, facts, record) for record in records)
            if first == second:
                return True
    return False


def _screens_met(
    protocol: Protocol, phase: Phase, condition: str, cells: Mapping[str, str]
) -> list[Screen]:
    """List the screens that neither the condition nor the text's known `cells` rule out."""
    return [
        screen
        for screen in phase.screens
        if may_meet(screen.when, protocol.levels(condition))
        and all(
            cells[column].strip() in wanted
            for key, wanted in screen.when.items()
            if (column := column_in(key)) and column in cells
        )
    ]


def _appearance(rules: Condition, facts: Sequence[str], record: Record) -> list[object]:
    """Return all that a screen draws of one side. Highlights have no order, but a list has."""
    if record.get("prose"):
        return [record["prose"]] if "explanation" in facts else []
    kinds, display = highlighted_kinds(rules, facts), DISPLAYS[shown_display(rules, facts)]
    drawn: list[object] = [record.get("target"), display.shading(record), display.figure(record)]
    if "text" in facts and not display.shades_text:
        return drawn + [set(record[kind]) for kind in kinds]
    return drawn + [[word_at(record, index) for index in record[kind]] for kind in kinds]
