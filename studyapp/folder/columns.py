"""What a dataset's test table says of each text, besides its label."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from studyapp.errors import StudyError
from studyapp.folder.dataset_settings import Dataset
from studyapp.folder.faults import nearest
from studyapp.folder.options import ItemKey
from studyapp.folder.spelling import column_key, columns_named
from studyapp.folder.splits import Example, examples_in
from studyapp.folder.study import Study


class Row(NamedTuple):
    line: int
    #: In the header's order.
    cells: list[str]
    example: Example


@dataclass(frozen=True)
class Table:
    """A test table's cells, by item. Columns are found whatever their letter case or spacing."""

    path: Path
    dataset: Dataset
    header: list[str]
    rows: dict[ItemKey, Row]

    def position(self, column: str) -> int:
        found = columns_named(column, self.header)
        if not found:
            raise StudyError(
                f"{self.path}: has no column `{column}`; {nearest(column, self.header)}."
            )
        if len(found) > 1:
            raise StudyError(
                f"{self.path}: `{column}` may be `{found[0]}` or `{found[1]}`. Spell it as the "
                "one that you mean."
            )
        return self.header.index(found[0])

    def cell(self, item: ItemKey, column: str) -> str:
        return self.rows[item].cells[self.position(column)]

    def cells(self, item: ItemKey, columns: Iterable[str]) -> dict[str, str]:
        return {column: self.cell(item, column) for column in columns}

    def holds(self, cells: list[str], wanted: Mapping[str, str]) -> bool:
        """Say whether a row's `cells` have the `wanted` value in each of some columns."""
        return all(cells[self.position(column)] == value for column, value in wanted.items())

    def place(self, item: ItemKey, column: str) -> str:
        return f"{self.path}: line {self.rows[item].line}, column `{column}`"


def read_test_table(study: Study, dataset: str) -> Table:
    # Importing pandas would slow every command that only loads explanations.
    from studyapp.folder.texts import labelled_texts, read_every_column

    keys = study.file.datasets[dataset]
    if (location := keys.test or (None if keys.hub else keys.train)) is None:
        raise StudyError(
            f'{study.toml}: [datasets.{dataset}] needs test = "FILE", the table whose columns '
            "this study uses."
        )
    path = study.path(location)
    frame = read_every_column(path, keys)
    texts = labelled_texts(str(path), frame, keys).rows
    rows = map(Row, texts.index, frame.loc[texts.index].to_numpy().tolist(), examples_in(texts))
    table = Table(path, keys, list(frame.columns), {})
    phases = study.protocol.phases if study.protocol else ()
    fixed = [
        p.texts for p in phases if p.texts and all(columns_named(c, table.header) for c in p.texts)
    ]

    def precedence(row: Row) -> tuple[bool, list[str], int]:
        """Let a `texts` phase's row stand for a repeated item, and else not the file's order."""
        return not any(table.holds(row.cells, wanted) for wanted in fixed), row.cells, row.line

    table.rows.update((row.example.key, row) for row in sorted(rows, key=precedence, reverse=True))
    return table


def dataset_columns(study: Study, spelled_as: Iterable[str] = ()) -> list[str]:
    """List the columns that every dataset's test table has. This loads no model."""
    spelling = {column_key(name): name for name in spelled_as}
    headers = [
        {column_key(name): name for name in read_test_table(study, dataset).header}
        for dataset in study.file.datasets
    ]
    return [
        spelling.get(key, name)
        for header in headers[:1]
        for key, name in header.items()
        if all(key in other for other in headers)
    ]
