"""What a dataset's test table says of each text, besides its label."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from explain.text import Text
from protocols.file_numbers import number_reader
from studyapp.errors import StudyError
from studyapp.folder.faults import nearest
from studyapp.folder.label_coding import label_coding
from studyapp.folder.model_settings import Columns
from studyapp.folder.spelling import column_key, columns_named
from studyapp.folder.study import Study


class Prediction(NamedTuple):
    label: str
    confidence: float


@dataclass(frozen=True)
class Table:
    """A test table's cells, by text. Columns are found whatever their letter case or spacing."""

    path: Path
    header: list[str]
    #: By text, its line and its cells in the header's order.
    rows: dict[Text, tuple[int, list[str]]]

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

    def cells(self, text: Text, columns: Iterable[str]) -> dict[str, str]:
        return {column: self.rows[text][1][self.position(column)] for column in columns}

    def predictions(
        self, texts: Collection[Text], columns: Columns, labels: dict[str, str]
    ) -> dict[Text, Prediction]:
        label_at, confidence_at = map(self.position, (columns.prediction, columns.confidence))
        predicted = {cells[label_at] for _, cells in self.rows.values()}
        coding, found = label_coding(str(self.path), columns.prediction, predicted, labels), {}
        for text in sorted(texts, key=lambda text: self.rows[text][0]):
            line, cells = self.rows[text]
            place = f"{self.path}: line {line}, column"
            if (value := coding.get(cells[label_at])) is None:
                spellings = ", ".join(dict.fromkeys([*labels, *labels.values()]))
                raise StudyError(
                    f"{place} `{columns.prediction}`: {_quoted(cells[label_at])} is not a label. "
                    f"Write one of {spellings}."
                )
            if (confidence := _probability(cells[confidence_at])) is None:
                raise StudyError(
                    f"{place} `{columns.confidence}`: {_quoted(cells[confidence_at])} is not a "
                    "probability. Write that of the predicted label, as in 0.83 or 83%."
                )
            found[text] = Prediction(labels[value], confidence)
        return found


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
    table = read_every_column(path, keys)
    texts = labelled_texts(str(path), table, keys).rows["text"]
    rows = zip(table.loc[texts.index].to_numpy().tolist(), texts.index, texts, strict=True)
    # Sorted, so that the file's order does not decide which row stands for a repeated text.
    by_text = {text: (line, cells) for cells, line, text in sorted(rows, reverse=True)}
    return Table(path, list(table.columns), by_text)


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


def _probability(cell: str) -> float | None:
    digits = cell.removesuffix("%")
    # No probability reaches a thousand, so a comma in one can only mark its decimals.
    number = number_reader()(digits.replace(",", "."))
    if number is not None and digits != cell:
        number = round(number / 100, 12)
    return number if number is not None and 0 <= number <= 1 else None


def _quoted(cell: str) -> str:
    return repr(cell[:40]) if cell else "an empty cell"
