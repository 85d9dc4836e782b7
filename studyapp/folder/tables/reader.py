"""From a file to a DataFrame of strings."""

import re
from collections import Counter
from collections.abc import Collection
from io import BytesIO, TextIOWrapper
from os import PathLike
from pathlib import Path

import pandas as pd

from studyapp.errors import StudyError
from studyapp.folder.spelling import column_key
from studyapp.folder.tables import limits
from studyapp.folder.tables.delimited import delimited_rows
from studyapp.folder.tables.header import find_header
from studyapp.folder.tables.limits import OneColumn, Row, TableError
from studyapp.folder.tables.qualtrics import without_qualtrics_headers
from studyapp.folder.tables.statistical import SPSS, STATA, spss_rows, stata_rows
from studyapp.folder.tables.structured import arrow_rows, json_rows, parquet_rows, workbook_rows
from studyapp.folder.tables.unpacking import contents


def read_table(
    path: str | PathLike[str],
    *,
    encoding: str = "utf-8",
    expect: Collection[str] = (),
    prose: Collection[str] = (),
    header: bool = True,
    respell: bool = True,
) -> pd.DataFrame:
    """Read CSV, TSV, JSON, Parquet, Arrow, xlsx, sav or dta, compressed or not, indexed by line.

    Every cell is a string without surrounding space; an empty one is "". The names in `expect`
    find the header, and a column that matches one but for case or spacing takes its spelling.
    The caller decides what to do about one that is absent. Without a `header`, the columns are
    "1", "2" and so on. `prose` names the columns that hold running text. `attrs["rejoined"]` lists
    the lines on which a text that a spreadsheet had split was put together again. With
    `respell=False`, the columns keep the file's own names, even where two have the same.
    """
    try:
        rows, rejoined = _rows(contents(Path(path)), encoding, expect, prose, header)
        table = _frame(rows if header else _numbered(rows), expect, respell)
        table.attrs["rejoined"] = rejoined
        return table
    except OneColumn as error:
        raise OneColumn(f"{path}: {error}") from None
    except TableError as error:
        raise StudyError(f"{path}: {error}") from None
    except OSError as error:
        raise StudyError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def _rows(
    data: bytes, encoding: str, expect: Collection[str], prose: Collection[str], header: bool
) -> tuple[list[Row], list[int]]:
    if data.startswith(b"PK\x03\x04"):
        return workbook_rows(BytesIO(data), expect), []
    if data.startswith(b"PAR1"):
        return parquet_rows(BytesIO(data)), []
    if data.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        return arrow_rows(data), []
    if re.match(SPSS, data):
        return spss_rows(data), []
    if re.match(STATA, data):
        return stata_rows(data, encoding), []
    text = _decode(data, encoding)
    # JSON below a comment is still JSON, and must be refused as such.
    start = re.sub(r"(?m)^(#|//|```).*|\s", "", text[:10_000])
    if text.startswith("{") or start.startswith(('{"', "[{", "[]", '[["')):
        return json_rows(text, expect), []
    return delimited_rows(text, expect, prose, header)


def _numbered(rows: list[Row]) -> list[Row]:
    if not rows:
        return rows
    if rows[0][0] == 0:
        raise TableError("names its columns itself, so it cannot be read as having no header.")
    widths = Counter(len(cells) for _, cells in rows)
    usual = max(widths, key=lambda width: (widths[width], -width))
    return [(0, [str(number) for number in range(1, usual + 1)]), *rows]


def _decode(data: bytes, encoding: str) -> str:
    fix = "Save it as UTF-8, or set `encoding` (Windows programs write cp1252 or utf-16)."
    try:
        text = TextIOWrapper(BytesIO(data), encoding=encoding).read()
    except LookupError:
        raise TableError(f"there is no encoding named {encoding!r}. {fix}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise TableError(f"line {line} is not {encoding} text. {fix}") from None
    if "\0" in text[:20]:
        raise TableError(f"is not {encoding} text. {fix}")
    return text.removeprefix("\ufeff")


def _frame(rows: list[Row], expect: Collection[str], respell: bool) -> pd.DataFrame:
    if not rows:
        raise TableError("is empty. It needs a header, and rows below it.")
    # Line 0 marks names that come from the format itself.
    position = 0 if rows[0][0] == 0 else find_header(rows, expect).position
    header_line, header = rows[position]
    # Files joined end to end repeat their header.
    body = [row for row in rows[position + 1 :] if row[1] != header or not header_line]
    body = without_qualtrics_headers(header, body)
    width = len(header)
    limits.check(width * len(body), limits.MAX_CELLS, "cells")
    if long := [line for line, cells in body if len(cells) > width]:
        lines = ", ".join(map(str, long[:10])) + (", ..." if len(long) > 10 else "")
        norm = f"the header (line {header_line})" if header_line else "most rows"
        raise TableError(
            f"cells lie beyond the {width} columns of {norm}, on line"
            f"{'s' if len(long) > 1 else ''} {lines}. A separator inside a value has probably "
            "split it: join it and put it in quotes, or give the extra column a name."
        )
    frame = pd.DataFrame(
        [cells + [""] * (width - len(cells)) for _, cells in body],
        index=pd.Index([line for line, _ in body], name="line", dtype="int64"),
        columns=_names(header, expect) if respell else _filled_in(header),
        dtype="str",
    )
    unused = [i for i, name in enumerate(header) if not name and (frame.iloc[:, i] == "").all()]
    return frame.drop(columns=frame.columns[unused])


def _filled_in(header: list[str]) -> list[str]:
    return [name or f"column {number}" for number, name in enumerate(header, start=1)]


def _names(header: list[str], expect: Collection[str]) -> list[str]:
    spelling = {column_key(name): name for name in expect}
    names = _filled_in([spelling.get(column_key(name), name) for name in header])
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        fix = "If that row is data, the file has no header" if name.isdigit() else ""
        raise TableError(f"has {count} columns named `{name}`. {fix or 'Rename all but one'}.")
    return names
