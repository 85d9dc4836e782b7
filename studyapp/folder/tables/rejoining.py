"""Texts that a spreadsheet has split across columns, as in Kaggle's IMDB and SMS spam files.

A spreadsheet takes the `\\",` inside a text for the end of the cell, and then splits the rest at
each comma or semicolon. The first piece is left with the backslash, and the last with the closing
quote. Which of the two marks stood at each split is lost.

It also pads the header with an unnamed column for each piece. Where the last named column holds
the text, a piece that begins with a space then shows a split: a note typed beside it would not.
"""

import csv
from collections.abc import Collection

from studyapp.folder.spelling import column_key
from studyapp.folder.tables import limits
from studyapp.folder.tables.header import find_header
from studyapp.folder.tables.limits import Row


def rejoin(
    rows: list[Row], text: str, separator: str, expect: Collection[str], prose: Collection[str]
) -> list[int]:
    """Mend the rows whose last named cell was split, and return their lines."""
    position = find_header(rows, expect).position
    header_line, header = rows[position] if rows else (0, [])
    width = len(header)
    long = [(line, cells) for line, cells in rows[position + 1 :] if len(cells) > width]
    if not long:
        return []
    lines = list(limits.lines(text))

    def as_written(line: int) -> list[str]:
        """Parse a line again keeping the space after each comma, which belongs to the text."""
        following = map(lines.__getitem__, range(line - 1, len(lines)))
        return next(csv.reader(following, delimiter=separator))

    wanted, names = set(map(column_key, prose)), list(map(column_key, header))
    # Where no column is named as the text, that is the fault to report.
    ends_in_text = bool(wanted) and (names[-1] in wanted or not wanted.intersection(names))
    room = len(as_written(header_line)) if ends_in_text else width
    mended = []
    for line, cells in long:
        written = as_written(line)[width - 1 : len(cells)]
        if cells[width - 1].endswith("\\") and cells[-1].endswith('"'):
            whole = ",".join([cells[width - 1] + '"', *written[1:]]).rstrip()[:-1]
        elif len(cells) <= room and any(piece.startswith(" ") for piece in written[1:]):
            whole = ",".join(written)
        else:
            continue
        cells[width - 1 :] = [whole.strip()]
        mended.append(line)
    return mended
