"""The answers as the dashboard gives them out while a study runs."""

from collections import Counter
from collections.abc import Iterator

from studyapp.design.published import Published
from studyapp.results.rows import Row, Table

#: A side names a method, and marked words can be matched with an item's highlights.
TELLING_TYPES = ("side", "words")


def blinded(study: Published, table: Table) -> Iterator[Row]:
    """Only the blind columns, and sorted by them, since the order of arrival is a key too."""
    protocol, columns = study.protocol, table.blind_columns
    telling = {name for name, asked in protocol.questions.items() if asked.type in TELLING_TYPES}
    for_some_conditions = {
        phase.name
        for phase in protocol.phases
        if len(protocol.conditions_of(phase)) < len(protocol.conditions)
    }
    rows = (
        row | {"answer": "(hidden)"} if row.get("question") in telling else row
        for row in table.rows(study)
        if row.get("phase") not in for_some_conditions
    )
    alike = Counter(tuple(row[name] for name in columns) for row in rows)
    for values, number in sorted(alike.items()):
        yield from [dict(zip(columns, values, strict=True))] * number
