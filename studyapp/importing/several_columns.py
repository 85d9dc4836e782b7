"""An answer that a file holds in several columns: a grid's rows, or each label's share."""

import json
from collections.abc import Mapping

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed
from protocols import Question
from protocols.file_numbers import number_reader
from studyapp.folder import faults
from studyapp.importing.recoding import recoded


def rows_of_parts(
    name: str,
    question: Question | None,
    parts: Mapping[str, pd.Series],
    values: Mapping[str, str],
) -> dict[str, pd.Series]:
    """Map each `question` of answers.csv that the `parts` make to its answers.

    `values` is the question's own table under [values].
    """
    place = f"[answers] {name}"
    if question is None:
        raise ValueError(
            f"{place} names several columns, and only a protocol that has this question can say "
            "how they go together; give `protocol` in the map, or correct the name"
        )
    if question.gives_shares:
        return {name: as_shares(name, parts, values)}
    if not (rows := question.parts):
        raise ValueError(f"{place}: a `{question.type}` question has one answer; name one column")
    for part in parts:
        if part.lower() not in map(str.lower, rows):
            raise ValueError(f"{place}: unknown row `{part}`; {faults.nearest(part, rows)}")
    return {f"{name}.{part}": column for part, column in parts.items()}


def as_shares(name: str, parts: Mapping[str, pd.Series], values: Mapping[str, str]) -> pd.Series:
    """Join each label's column into a JSON object. A blank is 0, unless the whole row is blank."""
    given = {label: recoded(column, values, name, is_open=True) for label, column in parts.items()}
    number_in = number_reader({cell for column in given.values() for cell in column.unique()})

    def read(cell: str) -> float | None:
        if cells.folded(cell) in cells.BLANKS:
            return None
        if (number := number_in(cell)) is None:
            raise ValueError(f"is {cell[:80]!r}; give a number, such as 0.25 or 25")
        return float(number)

    def joined(amounts: tuple[float | None, ...]) -> str:
        if all(amount is None for amount in amounts):
            return ""
        shares = {label: amount or 0 for label, amount in zip(parts, amounts, strict=True)}
        return json.dumps(shares, ensure_ascii=False)

    columns = [
        parsed(column.rename(f"`{name}` for {label}"), read) for label, column in given.items()
    ]
    return pd.Series(list(map(joined, zip(*columns, strict=True))), columns[0].index, "str")
