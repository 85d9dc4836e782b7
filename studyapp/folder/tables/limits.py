"""How large a table may be."""

from collections.abc import Iterable, Iterator

from studyapp.errors import StudyError

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARACTERS = 1_000_000

# A line of the file, with the cells of the row that starts there.
Row = tuple[int, list[str]]


class TableError(StudyError):
    """A fault in a table. The reader puts the file's name before it."""


def check(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise TableError(f"is over the limit of {limit:,} {unit}. Save a smaller part of it.")


def check_bytes(size: int) -> None:
    check(size, MAX_BYTES, "bytes, uncompressed")


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold anything, without the space around cells or the empty cells at the end."""
    cell_count = characters = 0
    for count, (line, cells) in enumerate(rows):
        lengths = list(map(len, cells))
        cell_count += len(cells)
        characters += sum(lengths)
        check(count, MAX_ROWS, "rows")
        check(len(cells), MAX_COLUMNS, "columns")
        check(cell_count, MAX_CELLS, "cells")
        check(max(lengths, default=0), MAX_CELL_CHARACTERS, f"characters in a cell, on line {line}")
        check_bytes(characters)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells
