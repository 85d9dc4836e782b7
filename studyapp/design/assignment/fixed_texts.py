"""Tell the texts that a phase gives everyone from the examples, which are dealt into lists."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from explain import Record
from protocols import Protocol


def examples_among(protocol: Protocol, records: Iterable[Record]) -> list[Record]:
    """Return the `records` that no phase's `texts` match."""
    return [record for record in records if not protocol.fixed_phase_of(record.columns)]


def fixed_counts(protocol: Protocol, records: Iterable[Record]) -> list[Counter[str]]:
    """Count, for each dataset that has any, the texts of each phase with `texts`."""
    phases: dict[str, dict[str, str]] = defaultdict(dict)
    for record in records:
        if phase := protocol.fixed_phase_of(record.columns):
            phases[record.dataset][record.text_id] = phase
    return [Counter(by_text.values()) for by_text in phases.values()]
