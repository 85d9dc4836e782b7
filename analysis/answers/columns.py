"""Reading a user's table a column at a time, with a line number for each fault."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from analysis.answers import cells
from analysis.spreadsheet import restore_text


def by_line(
    table: pd.DataFrame, required: Sequence[str], optional: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the filled rows, indexed by line: as they came, and their known columns as text."""
    table = standard_headers(restore_text(table), required, optional)
    if table.index.name != "line":
        table.index = pd.RangeIndex(2, len(table) + 2, name="line")
    known = [name for name in (*required, *optional) if name in table]
    text = pd.DataFrame({c: table[c].astype("str").fillna("").str.strip() for c in known})
    filled = text.ne("").any(axis="columns")
    return table[filled], text[filled]


def standard_headers(
    table: pd.DataFrame, required: Sequence[str], optional: Sequence[str]
) -> pd.DataFrame:
    def bare(name: object) -> str:
        return re.sub(r"[\W_]", "", str(name)).lower()

    names = (*required, *optional)
    known = {bare(name): name for name in names}
    table = table.rename(columns=lambda c: c if c in names else known.get(bare(c), c))
    missing = [name for name in required if name not in table]
    if missing:
        found = ", ".join(map(str, table.columns[:30]))
        raise ValueError(f"the header lacks {', '.join(missing)}; it has: {found}")
    for name in table.columns[table.columns.duplicated()]:
        if name in names:
            raise ValueError(f"the header has {name} twice; delete or rename one")
    return table


def parsed(column: pd.Series, read: Callable[[str], object]) -> pd.Series:
    codes, texts = pd.factorize(column, use_na_sentinel=False)
    values = np.empty(len(texts), object)
    for code, text in enumerate(texts.tolist()):
        try:
            values[code] = read(text)
        except ValueError as error:
            line = column.index[codes == code][0]
            raise ValueError(f"line {line}: {column.name} {error}") from None
    return pd.Series(values[codes], column.index, dtype=object)


def without_missing(column: pd.Series, kept: Collection[str] = ()) -> pd.Series:
    """Empty the cells that hold R's NA or a spreadsheet's error, but for those in `kept`."""
    real = set(map(cells.folded, kept))
    missing = [t for t in column.unique() if cells.is_missing(t) and cells.folded(t) not in real]
    return column.mask(column.isin(missing), "")


def one_spelling(
    column: pd.Series, key: Callable[[str], str], standard: Iterable[str] = ()
) -> pd.Series:
    """Write each name in its standard spelling, or else in its most common one."""
    preferred = [*standard, *column.value_counts().index]
    spellings = {key(name): name for name in reversed(preferred)}
    return parsed(column, lambda name: spellings[key(name)]).astype("str")


def first_lines(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    groups = table.groupby(columns).ngroup().to_numpy()
    return table.index.to_series().groupby(groups).transform("first")
