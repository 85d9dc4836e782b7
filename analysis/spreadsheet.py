"""CSV files whose text a spreadsheet does not run as a formula."""

import re
from collections.abc import Callable
from os import PathLike
from typing import IO

import numpy as np
import pandas as pd

# Text that already looks escaped gains one more apostrophe, so that the inverse is exact.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
# A spreadsheet runs nothing here. With a leading zero it is an id, which would lose that zero.
NEGATIVE_NUMBER = re.compile(r"-(?!0\d)(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def write_csv(table: pd.DataFrame, path_or_buffer: str | PathLike[str] | IO[str]) -> None:
    """Write `table` to `path_or_buffer` as UTF-8 CSV.

    Text that starts like a formula, and is no number, gains an apostrophe.
    """
    # With any other line ending, Python leaves a carriage return inside a cell unquoted.
    map_text(table, escaped).to_csv(path_or_buffer, index=False, lineterminator="\r\n")


def restore_text(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` without the apostrophes that `write_csv` added, unless already restored."""
    if table.attrs.get("restored"):
        return table.copy()
    restored = map_text(table, unescaped)
    restored.attrs["restored"] = True
    return restored


def escaped(cell: object) -> object:
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if isinstance(cell, str) and FORMULA.match(cell) and not NEGATIVE_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def unescaped(cell: object) -> object:
    if isinstance(cell, str) and cell.startswith("'") and FORMULA.match(cell):
        return cell[1:]
    return cell


def map_text(table: pd.DataFrame, change: Callable[[object], object]) -> pd.DataFrame:
    changed = table.copy()
    for place, (_, column) in enumerate(table.items()):
        if isinstance(column.dtype, pd.StringDtype):
            codes, texts = pd.factorize(column, use_na_sentinel=False)
            distinct = pd.array([change(text) for text in texts.tolist()], dtype=column.dtype)
            changed.isetitem(place, distinct.take(codes))
        elif column.dtype.kind in "Ob":
            cells = [change(cell) for cell in column.tolist()]
            changed.isetitem(place, pd.Series(cells, index=table.index, dtype=object).array)
    return changed.set_axis([change(name) for name in table.columns], axis="columns")
