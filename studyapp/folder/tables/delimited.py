"""Reading CSV and TSV. The separator is found from the contents, not from the file's name."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from studyapp.folder.spelling import SEPARATORS
from studyapp.folder.tables import limits
from studyapp.folder.tables.header import ROWS_SEARCHED, Header, find_header
from studyapp.folder.tables.limits import OneColumn, Row, TableError
from studyapp.folder.tables.rejoining import rejoin

SAMPLE_CHARACTERS = 200_000
# A character that splits over this share of rows alike is a separator, even with a space after it.
EVEN = 0.9


def delimited_rows(
    text: str, expect: Collection[str], prose: Collection[str], header: bool
) -> tuple[list[Row], list[int]]:
    """Return a CSV or TSV's rows, and the lines on which a split text was rejoined."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS + 1))
    separator = max(SEPARATORS, key=lambda each: _header(text, each, expect))
    found = _header(text, separator, expect)
    if not header or (prose and not found.names_found):
        # No header shows the separator. On a tie the comma loses, since texts hold it most often.
        separator = max("\t;|,", key=lambda each: _fit(text, each))
    is_in_doubt = prose and not (header and found.names_found and found.separators)
    if is_in_doubt and all(_fit(text, mark) <= (False, EVEN) for mark in SEPARATORS):
        raise OneColumn("holds one text a line, and no other column.")
    if text.count("\n") > limits.MAX_ROWS:
        # Counting is several times faster than reading.
        counted = islice(_parse(limits.lines(text), delimiter=separator), limits.MAX_ROWS + 2)
        limits.check(sum(1 for _ in counted) - 1, limits.MAX_ROWS, "rows")
    rows = _rows(text, separator)
    return rows, rejoin(rows, text, separator, expect, prose) if header else []


def _fit(text: str, separator: str) -> tuple[bool, float]:
    """Rate a character as the separator, by two facts that sort the likelier one higher.

    The first is whether most rows have it with no space after it, unlike in a sentence. The second
    is the share of rows that it splits into the commonest number of columns.
    """
    parsed = _parse(_lines(text[:SAMPLE_CHARACTERS]), delimiter=separator, skipinitialspace=False)
    rows = [cells for _, cells in islice(parsed, ROWS_SEARCHED) if "".join(cells).strip()]
    tight = sum(any(not cell.startswith(" ") for cell in cells[1:]) for cells in rows)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return 2 * tight >= len(rows), max(widths.values(), default=0) / (len(rows) or 1)


def _rows(text: str, separator: str) -> list[Row]:
    try:
        rows = _read(text, separator)
    except BrokenQuotes as error:
        rows = _backslash_quotes(text, separator) or _bare_tabs(text, separator)
        if not rows:
            raise error
    # In a file that quotes nothing, two stray quotes would swallow the rows between them.
    if separator == "\t" and any("\t" in c and "\n" in c for _, cells in rows for c in cells):
        return _bare_tabs(text, separator) or rows
    return rows


class BrokenQuotes(TableError):
    pass


def _header(text: str, separator: str, expect: Collection[str]) -> Header:
    rows = _parse(_lines(text[:SAMPLE_CHARACTERS]), delimiter=separator)
    top = [(line, cells) for line, cells in islice(rows, 20 * ROWS_SEARCHED) if any(cells)]
    return find_header(top, expect)


def _backslash_quotes(text: str, separator: str) -> list[Row]:
    """Read the rows as Kaggle writes them, with \\" for a quote in a cell; [] if that fails."""
    try:
        return _read(text.replace('\\"', '""'), separator) if '\\"' in text else []
    except BrokenQuotes:
        return []


def _bare_tabs(text: str, separator: str) -> list[Row]:
    """Read the rows as GLUE writes them, with tabs and no quoting; [] if that does not fit."""
    if separator != "\t":
        return []
    rows = _read(text, separator, quoting=csv.QUOTE_NONE)
    widths = {len(cells) for _, cells in rows[1:]}
    quoted = sum(any(cell.startswith('"') for cell in cells) for _, cells in rows)
    return rows if len(widths) == 1 and 2 * quoted <= len(rows) else []


def _read(text: str, separator: str, **dialect: Any) -> list[Row]:
    return list(limits.filled(_parse(_lines(text), delimiter=separator, strict=True, **dialect)))


def _lines(text: str) -> Iterator[str]:
    """Yield the lines without any space after a closing quote, which `csv` would refuse."""
    for line in limits.lines(text):
        trimmed = line.rstrip(" \n")
        yield trimmed + "\n" if trimmed.endswith('"') else line


def _parse(lines: Iterable[str], **dialect: Any) -> Iterator[Row]:
    reader = csv.reader(lines, **{"skipinitialspace": True, **dialect})
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise TableError(
                f"line {line} has a cell over the limit of {limits.MAX_CELL_CHARACTERS:,} "
                "characters. Shorten it, or close its quote."
            ) from None
        raise BrokenQuotes(
            f"line {line} has a quoted cell that does not end where it should. Close the quote, "
            'and write a quote inside a cell as "". If the file was cut short, fetch it again.'
        ) from None
