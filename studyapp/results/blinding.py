"""The answers as the dashboard gives them out while a study runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from protocols import Protocol
from protocols.values import question_in, question_of
from studyapp.design.published import Published
from studyapp.results.rows import Row, Table


def blinded(study: Published, table: Table) -> Iterator[Row]:
    """Yield the table's blind columns, sorted, since the order of arrival gives things away too."""
    protocol, columns = study.protocol, table.blind_columns
    safe = {name for name, asked in protocol.questions.items() if asked.is_safe_while_blind}
    for_some_conditions = asked_in_some_conditions(protocol)
    rows = (
        row if question_of(row.get("question", "")) in safe else row | {"answer": "(hidden)"}
        for row in table.rows(study)
        if (row.get("phase"), question_of(row.get("question", ""))) not in for_some_conditions
    )
    alike = Counter(tuple(row[name] for name in columns) for row in rows)
    for values, number in sorted(alike.items()):
        yield from [dict(zip(columns, values, strict=True))] * number


def asked_in_some_conditions(protocol: Protocol) -> set[tuple[str, str]]:
    """Return each phase and question whose answers could come from only some conditions."""
    asking: dict[tuple[str, str], set[str]] = defaultdict(set)
    for phase, screen, condition in protocol.screens_met():
        for name in screen.ask:
            asking[phase.name, name].add(condition)
    found = {place for place, met in asking.items() if len(met) < len(protocol.conditions)}
    # A question that follows on an answer to one of those is as telling, and comes later.
    for phase in protocol.phases:
        for screen in phase.screens:
            hidden = {name for _, name in found}
            if hidden & {question_in(key) for key in (*phase.when, *screen.when)}:
                found |= {(phase.name, name) for name in screen.ask}
    return found
