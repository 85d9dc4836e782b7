"""Kaggle's texts, after a spreadsheet has split them across columns.

A spreadsheet takes the `\\",` inside a text for the end of the cell, and then splits the rest at
each comma or semicolon. The first piece is left with the backslash, and the last with the closing
quote. Which of the two marks stood at each split is lost.
"""

import csv
from collections.abc import Collection

from studyapp.folder.tables import limits
from studyapp.folder.tables.header import find_header
from studyapp.folder.tables.limits import Row


def rejoin(rows: list[Row], text: str, separator: str, expect: Collection[str]) -> list[int]:
    """Mend the rows whose last named cell has both marks, and return their lines."""
    position = find_header(rows, expect).position
    width = len(rows[position][1]) if rows else 0
    split = [
        (line, cells)
        for line, cells in rows[position + 1 :]
        if len(cells) > width and cells[width - 1].endswith("\\") and cells[-1].endswith('"')
    ]
    lines = list(limits.lines(text)) if split else []
    for line, cells in split:
        # Read again, because the space after each comma belongs to the text.
        following = map(lines.__getitem__, range(line - 1, len(lines)))
        pieces = next(csv.reader(following, delimiter=separator))[width : len(cells)]
        cells[width - 1 :] = [",".join([cells[width - 1] + '"', *pieces]).rstrip()[:-1].rstrip()]
    return [line for line, _ in split]
