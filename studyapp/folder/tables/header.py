"""Finding the header among a table's first rows."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from studyapp.folder.spelling import column_key
from studyapp.folder.tables.limits import Row

ROWS_SEARCHED = 50


class Header(NamedTuple):
    """A candidate header. Of two readings of one file, the greater tuple is the likelier."""

    names_found: int
    rows_that_fit: int
    separators: int
    position: int


def find_header(rows: Sequence[Row], expect: Collection[str]) -> Header:
    """Find the first row with the most expected names, or else the first of the usual width."""
    top = [cells for _, cells in rows[:ROWS_SEARCHED]]
    if not top:
        return Header(0, 0, 0, 0)
    wanted = set(map(column_key, expect))
    found = [len(wanted.intersection(map(column_key, cells))) for cells in top]
    widths = [sum(map(bool, cells)) for cells in top]
    if max(found):
        position = found.index(max(found))
    else:
        counts = Counter(widths)
        usual = max(counts, key=lambda width: (width > 1, counts[width], width))
        # A title fills one cell; a header may leave one empty, over pandas' index.
        least = usual - 1 if usual > 2 else usual
        position = next(i for i, width in enumerate(widths) if width >= least)
    fitting = sum(1 < len(cells) <= len(top[position]) for cells in top[position:])
    return Header(max(found), fitting, max(widths[position] - 1, 0), position)
