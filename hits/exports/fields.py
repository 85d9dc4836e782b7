"""The Input. and Answer. columns of a results file."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

FIELD = re.compile(r"\s*(input|answer)\.(.+?)\s*", re.IGNORECASE)


def read_fields(table: pd.DataFrame) -> dict[str, pd.Series]:
    fields = {
        f"{found[1].capitalize()}.{found[2]}": table[header]
        for header in table.columns
        if (found := FIELD.fullmatch(header))
    }
    for name, column in list(fields.items()):
        if name.casefold() == "answer.taskanswers":
            fields = _unpacked(column) | fields
    return _choices(fields) | fields


def _unpacked(column: pd.Series) -> dict[str, pd.Series]:
    """Split a crowd-form's one column of JSON into a column for each of its fields."""
    rows = []
    for line, text in column.items():
        try:
            (form,) = json.loads(text) if text.strip() else [{}]
            rows.append(dict(_leaves("Answer", {**form})))
        except (ValueError, TypeError, RecursionError) as error:
            raise ValueError(
                f"line {line}, {column.name}: this is not a JSON list holding one form. "
                "Use the file as it was downloaded."
            ) from error
    unpacked = pd.DataFrame(rows, index=column.index).fillna("")
    return {name: unpacked[name] for name in unpacked.columns}


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(f"{name}.{key}", inner)
    elif value is not None:
        yield name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _choices(fields: dict[str, pd.Series]) -> dict[str, pd.Series]:
    """Radio buttons come as a true/false column each, named Answer.QUESTION.OPTION."""
    questions: dict[str, dict[str, pd.Series]] = {}
    for name, column in fields.items():
        kind, question, option = [*name.split(".", 2), ""][:3]
        marks = column.str.strip().str.casefold()
        if kind == "Answer" and option and marks.isin(["true", "false", ""]).all():
            questions.setdefault(f"Answer.{question}", {})[option] = marks == "true"
    return {name: _ticked(pd.DataFrame(options)) for name, options in questions.items()}


def _ticked(options: pd.DataFrame) -> pd.Series:
    names = options.columns.to_numpy()
    return pd.Series(["|".join(names[row]) for row in options.to_numpy()], options.index, "str")
