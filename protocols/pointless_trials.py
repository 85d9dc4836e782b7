"""Trials that can be drawn, but that give people nothing to judge."""

from collections.abc import Mapping, Sequence
from typing import Any

from protocols.facts import highlighted_kinds, shown_facts
from protocols.parts import Condition, Phase
from protocols.protocol import Protocol
from protocols.score_marks import bar_lengths, heatmap_strengths
from protocols.spreadsheet_errors import is_empty_cell


def shows_empty_prose(
    protocol: Protocol, phase: Phase, condition: str, cells: Mapping[str, str]
) -> bool:
    """Say whether a trial shows an explanation in prose whose cell, among `cells`, is empty."""
    column = protocol.condition(condition).prose_column
    return (
        column is not None
        and is_empty_cell(cells[column])
        and any("explanation" in shown_facts(protocol, s, condition) for s in phase.screens)
    )


def compares_identical_sides(
    protocol: Protocol, phase: Phase, condition: str, records: Sequence[Mapping[str, Any]]
) -> bool:
    """Say whether a trial asks people to choose between two `records` that look the same."""
    rules = protocol.condition(condition)
    for screen in phase.screens:
        if any(protocol.questions[name].type == "side" for name in screen.ask):
            facts = shown_facts(protocol, screen, condition)
            first, second = (_appearance(rules, facts, record) for record in records)
            if first == second:
                return True
    return False


def _appearance(rules: Condition, facts: Sequence[str], record: Mapping[str, Any]) -> list[object]:
    """Return all that a screen draws of one side. Highlights have no order, but a list has."""

    def word_at(index: int) -> str:
        start, end = record["spans"][index]
        return record["text"][start:end]

    kinds = highlighted_kinds(rules, facts)
    display = rules.display if "explanation" in facts else ""
    drawn: list[object] = [record.get("target")]
    if "text" in facts and display != "heatmap":
        drawn += [set(record[kind]) for kind in kinds]
    else:
        drawn += [list(map(word_at, record[kind])) for kind in kinds]
    if display == "heatmap":
        drawn.append(heatmap_strengths(record["scores"]))
    if display == "bars":
        drawn.append([(word_at(word), n) for word, n in bar_lengths(record["scores"]).items()])
    return drawn
