"""SPSS's .sav and Stata's .dta, in which a code can have a label. Rows are numbered from 1."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from studyapp.folder.tables import limits
from studyapp.folder.tables.limits import Row, TableError
from studyapp.folder.tables.structured import as_text

SPSS = rb"\$FL[23]@\(#\)"
#: Before Stata 13, a file begins with its version, its byte order, 1 and 0.
STATA = rb"<stata_dta>|[\x67-\x73][\x01\x02]\x01\x00"
#: Stata 14 was the first to write UTF-8. Older files do not say what they are in.
STATA_IN_UTF8 = (b"<stata_dta><header><release>118", b"<stata_dta><header><release>119")


def spss_rows(data: bytes) -> list[Row]:
    """Read a .sav or .zsav file. A value that the file declares missing is an empty cell."""
    try:
        import pyreadstat
    except ImportError:
        raise TableError(
            "is an SPSS file, which needs the `spss` extra (docs/installing.md). Or save it as CSV."
        ) from None
    try:
        _, facts = pyreadstat.read_sav(BytesIO(data), metadataonly=True)
        # The file is compressed, and need not say how many rows it has.
        row_bytes = sum(facts.variable_storage_width.values()) or 1
        most = min(_most_rows(len(facts.column_names)), limits.MAX_BYTES // row_bytes)
        _check_size(facts.number_rows or 0, len(facts.column_names), row_bytes)
        columns, facts = pyreadstat.read_sav(
            BytesIO(data), row_limit=most + 1, output_format="dict"
        )
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        OverflowError,
        UnicodeError,
    ) as error:
        raise TableError(f"is a damaged SPSS file ({error}). Save it again.") from None
    _check_size(max(map(len, columns.values()), default=0), len(columns), row_bytes)
    return _rows(columns, facts.variable_value_labels)


def stata_rows(data: bytes, encoding: str) -> list[Row]:
    """Read a .dta file. Stata's missing values, from . to .z, are empty cells."""
    # The labels come last, and pandas would do without those that were cut off.
    if data.startswith(b"<") and b"</stata_dta>" not in data[-100:]:
        raise TableError("is a damaged Stata file, which was cut short. Fetch it again.")
    try:
        with pd.read_stata(BytesIO(data), iterator=True, convert_categoricals=False) as reader:
            most = _most_rows(len(reader.variable_labels()))
            table = reader.read(most + 1)  # type: ignore[attr-defined]
            label_sets = reader.value_labels()
            # Columns can share a set of labels, and pandas has no public way to tell whose it is.
            set_names = reader._lbllist  # type: ignore[attr-defined]
    except StopIteration:
        raise TableError("has no rows.") from None
    except Exception as error:  # pandas checks little, so damage raises almost any type.
        raise TableError(f"is a damaged Stata file ({error}). Save it again.") from None
    _check_size(*table.shape)
    labels = {name: label_sets.get(each, {}) for name, each in zip(table, set_names, strict=True)}
    rows = _rows({name: _as_typed(column) for name, column in table.items()}, labels)
    return rows if data.startswith(STATA_IN_UTF8) else _decoded(rows, encoding)


def _most_rows(columns: int) -> int:
    return min(limits.MAX_ROWS, limits.MAX_CELLS // (columns or 1))


def _check_size(rows: int, columns: int, row_bytes: int = 0) -> None:
    limits.check(rows, limits.MAX_ROWS, "rows")
    limits.check(columns, limits.MAX_COLUMNS, "columns")
    limits.check(rows * columns, limits.MAX_CELLS, "cells")
    limits.check_bytes(rows * row_bytes)


def _as_typed(column: pd.Series) -> list[Any]:
    """Return a column's values, reading a four-byte 0.7 as 0.7 and not 0.699999988079071."""
    if column.dtype == np.float32:
        return [n if n.is_integer() else float(str(np.float32(n))) for n in column.tolist()]
    return column.tolist()


def _rows(columns: Mapping[Any, Sequence[Any]], labels: Mapping[Any, Any]) -> list[Row]:
    cells = [_labelled(values, labels.get(name, {})) for name, values in columns.items()]
    rows = enumerate(map(list, zip(*cells, strict=True)), start=1)
    return [(0, list(columns)), *limits.filled(rows)]


def _labelled(values: Sequence[Any], labels: Mapping[Any, str]) -> list[str]:
    """Give a column as labels if each of its values has one of its own, and otherwise as codes.

    Codes are often arbitrary, as after Stata's `encode`. But a scale that is labelled only at its
    ends must not come out as a mix of the two.
    """
    cells = [as_text(value) for value in values]
    names = {as_text(code): str(label).strip() for code, label in labels.items()} | {"": ""}
    used = {*cells, ""}
    if len({names.get(cell, "") for cell in used}) < len(used):
        return cells
    return [names[cell] for cell in cells]


def _decoded(rows: list[Row], encoding: str) -> list[Row]:
    """Decode an old Stata file's cells from `encoding`. pandas has read them as Latin-1."""
    try:
        return [(n, [c.encode("latin-1").decode(encoding) for c in cells]) for n, cells in rows]
    except (UnicodeError, LookupError):
        raise TableError(
            f"is in the format of Stata 13 or older, and is not {encoding} text. Save it in a "
            "newer format, or set `encoding` (Windows programs write cp1252, and pandas latin-1)."
        ) from None
