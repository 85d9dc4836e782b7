"""The answers as the dashboard gives them out while a study runs."""

from collections import Counter
from collections.abc import Iterator

from protocols.values import question_of
from studyapp.design.published import Published
from studyapp.results.rows import Row, Table


def blinded(study: Published, table: Table) -> Iterator[Row]:
    """Yield the table's blind columns, sorted, since the order of arrival gives things away too."""
    protocol, columns = study.protocol, table.blind_columns
    safe = {name for name, asked in protocol.questions.items() if asked.is_safe_while_blind}
    for_some_conditions = {
        phase.name
        for phase in protocol.phases
        if len(protocol.conditions_of(phase)) < len(protocol.conditions)
    }
    rows = (
        row if question_of(row.get("question", "")) in safe else row | {"answer": "(hidden)"}
        for row in table.rows(study)
        if row.get("phase") not in for_some_conditions
    )
    alike = Counter(tuple(row[name] for name in columns) for row in rows)
    for values, number in sorted(alike.items()):
        yield from [dict(zip(columns, values, strict=True))] * number
