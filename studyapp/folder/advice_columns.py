"""Predictions and confidences that a test table holds, as labels and probabilities."""

from collections.abc import Collection
from typing import NamedTuple

from protocols.file_numbers import number_reader
from protocols.values import column_in
from studyapp.errors import StudyError
from studyapp.folder.columns import Table
from studyapp.folder.label_coding import label_coding
from studyapp.folder.model_settings import Columns
from studyapp.folder.options import ItemKey, is_a_wording, labels_among
from studyapp.folder.spelling import label_key
from studyapp.folder.study import Study


class Prediction(NamedTuple):
    #: None where the model abstains.
    label: str | None
    confidence: float | None


def predictions(
    table: Table,
    items: Collection[ItemKey],
    columns: Columns,
    labels: dict[str, str],
    abstains: Collection[str],
) -> dict[ItemKey, Prediction]:
    """Return a model's prediction on each of `items`, from its `columns`."""
    advised = _labels(table, items, columns.prediction, labels, abstains)
    sure = _probabilities(table, advised, columns.confidence) if columns.confidence else {}
    return {item: Prediction(advised.get(item), sure.get(item)) for item in items}


def advice_of_conditions(
    study: Study, table: Table, items: Collection[ItemKey], labels: dict[str, str]
) -> dict[str, dict[ItemKey, str]]:
    """Return the cells of each column that a condition names as `prediction` or `confidence`.

    They are as `as_advised` reads them: a label or a probability, or "" for none.
    """
    conditions = study.protocol.conditions.values() if study.protocol else ()
    abstains = [word for model in study.file.models.values() for word in model.abstains]
    found: dict[str, dict[ItemKey, str]] = {}
    for column in sorted({name for each in conditions if (name := column_in(each.prediction))}):
        found[column] = _labels(table, items, column, labels, abstains)
    for column in sorted({name for each in conditions if (name := column_in(each.confidence))}):
        filled = [item for item in items if table.cell(item, column)]
        found[column] = {item: repr(p) for item, p in _probabilities(table, filled, column).items()}
    return {column: dict.fromkeys(items, "") | cells for column, cells in found.items()}


def _labels(
    table: Table,
    items: Collection[ItemKey],
    column: str,
    labels: dict[str, str],
    abstains: Collection[str],
) -> dict[ItemKey, str]:
    """Return the label in `column` for each of `items` that has one, in the table's order."""
    silent = {"", *map(label_key, abstains)}
    if both := [name for name in (*labels, *labels.values()) if label_key(name) in silent]:
        raise StudyError(
            f"{table.path}: `{both[0]}` is a label, so it cannot also mean no advice. Take it out "
            "of `abstains` in study.toml."
        )
    at = table.position(column)
    rows = {item: row for item, row in table.rows.items() if label_key(row.cells[at]) not in silent}
    wanted = sorted((item for item in items if item in rows), key=lambda item: rows[item].line)
    if table.dataset.options:
        _check_abstains_are_no_options(table, column, advised=rows)
        cells = {row.line: (row.cells[at], row.example.options) for row in rows.values()}
        is_list = isinstance(table.dataset.options, str)
        try:
            by_line = labels_among(str(table.path), column, cells, is_list=is_list)
        except StudyError as error:
            raise StudyError(f"{error} {_ABSTAINS}") from None
        return {item: by_line[rows[item].line] for item in wanted}
    coding = label_coding(str(table.path), column, {r.cells[at] for r in rows.values()}, labels)
    found = {}
    for item in wanted:
        if (value := coding.get(cell := rows[item].cells[at])) is None:
            spellings = ", ".join(dict.fromkeys([*labels, *labels.values()]))
            raise StudyError(
                f"{table.place(item, column)}: {_quoted(cell)} is not a label. Write one of "
                f"{spellings}. {_ABSTAINS}"
            )
        found[item] = labels[value]
    return found


def _check_abstains_are_no_options(table: Table, column: str, advised: Collection[ItemKey]) -> None:
    """Refuse a cell such as "None" in a column of wordings, where its row has that option."""
    at = table.position(column)
    worded = {i for i, r in table.rows.items() if is_a_wording(r.cells[at], r.example.options)}
    if worded > set(advised):
        item = min(worded - set(advised), key=lambda item: table.rows[item].line)
        raise StudyError(
            f"{table.place(item, column)}: {_quoted(table.cell(item, column))} is one of that "
            "row's options, and is also in `abstains`. Take it out of `abstains`, and leave a "
            "cell empty for no advice."
        )


_ABSTAINS = "A word that means no advice goes in the model's `abstains`."


def _probabilities(table: Table, items: Collection[ItemKey], column: str) -> dict[ItemKey, float]:
    at, found = table.position(column), {}
    for item in items:
        if (probability := _probability(cell := table.rows[item].cells[at])) is None:
            raise StudyError(
                f"{table.place(item, column)}: {_quoted(cell)} is not a probability. Write that "
                "of the predicted label, as in 0.83 or 83%."
            )
        found[item] = probability
    return found


def _probability(cell: str) -> float | None:
    digits = cell.removesuffix("%")
    # No probability reaches a thousand, so a comma in one can only mark its decimals.
    number = number_reader()(digits.replace(",", "."))
    if number is not None and digits != cell:
        number = round(number / 100, 12)
    return number if number is not None and 0 <= number <= 1 else None


def _quoted(cell: str) -> str:
    return repr(cell[:40]) if cell else "an empty cell"
