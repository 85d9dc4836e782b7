"""How large a table may be."""

import re
from collections.abc import Iterable, Iterator

from studyapp.errors import StudyError

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 10_000_000
MAX_ARRAY_CHARACTERS = 100_000_000

# A line of the file, with the cells of the row that starts there.
Row = tuple[int, list[str]]


class TableError(StudyError):
    """A fault in a table. The reader puts the file's name before it."""


class OneColumn(TableError):
    """Lines of running text, whose commas are no separators."""


def check(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise TableError(f"is over the limit of {limit:,} {unit}. Save a smaller part of it.")


def check_bytes(size: int) -> None:
    check(size, MAX_BYTES, "bytes, uncompressed")


def lines(text: str) -> Iterator[str]:
    """Yield each line, refusing one so long that parsing it could exhaust the memory."""
    for match in re.finditer(r"[^\n]+\n?|\n", text):
        check(match.end() - match.start(), MAX_LINE_CHARACTERS, "characters in a line")
        yield match[0]


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the rows that hold anything, with cells stripped and no empty cells at the end."""
    cell_count = characters = 0
    for count, (line, cells) in enumerate(rows):
        length = sum(map(len, cells))
        cell_count += len(cells)
        characters += length
        check(count, MAX_ROWS, "rows")
        check(len(cells), MAX_COLUMNS, "columns")
        check(cell_count, MAX_CELLS, "cells")
        check_bytes(characters)
        if length > MAX_CELL_CHARACTERS:
            check(max(map(len, cells)), MAX_CELL_CHARACTERS, f"characters a cell, on line {line}")
        cells = list(map(str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells
