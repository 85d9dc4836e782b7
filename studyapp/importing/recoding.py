"""A map's [values] tables, each applied to a whole column."""

import json
import re
from collections.abc import Collection, Mapping

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed, without_missing
from analysis.answers.options import separated, split_cells, splitter
from analysis.doubts import doubt
from protocols.codings import Coding
from protocols.file_numbers import is_number, number_reader
from studyapp.folder.spelling import label_key
from studyapp.words import some

RANGE = re.compile(r"(-?\d+(?:\.\d+)?)? ?\.\. ?(-?\d+(?:\.\d+)?)?")
#: Qualtrics writes `Finished` in either way, by a setting of the export.
TWINS = {"true": "1", "false": "0", "1": "true", "0": "false"}


class Meanings:
    """What a table says of one column's cells. A key such as "1..21" is a range of numbers."""

    def __init__(self, table: Mapping[str, str], column: Collection[str]) -> None:
        keys = {label_key(key) for key in table} - cells.BLANKS
        given = set(map(label_key, column)) - cells.BLANKS
        pairs = list(table.items())
        if any(
            keys <= ours and given <= TWINS.keys() - ours
            for ours in ({"true", "false"}, {"1", "0"})
        ):
            pairs = [(TWINS.get(label_key(key), key), meant) for key, meant in pairs]
        self.coding, self.number = Coding(pairs, label_key), number_reader(column)
        self.ranges = [
            (float(found[1] or "-inf"), float(found[2] or "inf"), meant)
            for key, meant in table.items()
            if (found := RANGE.fullmatch(key.strip()))
        ]

    def get(self, cell: str) -> str | None:
        if cell in self.coding or not self.ranges or (number := self.number(cell)) is None:
            return self.coding.get(cell)
        return next((meant for low, high, meant in self.ranges if low <= number <= high), None)


def recoded(
    column: pd.Series,
    table: Mapping[str, str],
    name: str,
    *,
    options: Collection[str] = (),
    several: bool | None = False,
    is_open: bool = False,
) -> pd.Series:
    """Return what the cells stand for by [values.`name`], and report those that it lacks.

    NA is empty unless it is a key or one of the `options`. `several` is None where nothing says
    whether a cell may list several values. A column that `is_open` holds anything, so its table
    is not expected to be complete.
    """
    column = without_missing(column, [*table, *options])
    if not table:
        return column
    split = splitter([*table, *options])

    def parts_of(text: str) -> list[str]:
        if text in table or several is False:
            return [text]
        if several is None and not all(piece in table for piece in separated(text)):
            return [text]
        return split(text)

    parts, lines = split_cells(column, parts_of)
    meanings = Meanings(table, lines)
    meant = {part: meanings.get(part) for part in lines}
    if not is_open:
        report_lacking(
            {p: line for p, line in lines.items() if p and meant[p] is None}, table, name
        )

    def read(text: str) -> str:
        values = [part if meant[part] is None else str(meant[part]) for part in parts[text]]
        if len(values) == 1 and not (several and text.startswith("[") and text not in table):
            return values[0]
        chosen = list(filter(None, values))
        return json.dumps(chosen, ensure_ascii=False) if chosen or not values else ""

    return parsed(column, read).astype("str")


def report_lacking(lines: Mapping[str, int], table: Mapping[str, str], name: str) -> None:
    """Refuse a value that would surely be misread if it were kept, and warn of any other."""
    has_codes = all(is_number(k) or label_key(k) in {*TWINS, *cells.BLANKS} for k in table)
    renumbered = {label_key(meant) for key, meant in table.items() if is_number(key)}
    for value, line in lines.items():
        if has_codes and name == "exclusion_reason":
            harm = "which would exclude the row"
        elif is_number(value) and label_key(value) in renumbered:
            harm = "which is also what another number there stands for"
        else:
            continue
        raise ValueError(f"line {line}: [values.{name}] lacks {value[:80]!r}, {harm}; add it there")
    # A table that only empties codes such as -99 leaves every other value alone on purpose.
    if lines and any(table.values()):
        doubt(
            f"line {min(lines.values())}: [values.{name}] lacks "
            f"{some([repr(value[:80]) for value in lines])}. What it lacks is kept as it is."
        )
