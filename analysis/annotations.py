"""The one place where a table of annotations is checked and its spellings are settled."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import pandas as pd

from analysis import cells
from analysis.spreadsheet import restore_text
from analysis.vocabulary import CELL, ITEM, METHOD_NAMES, OPTIONS, POOLED, QUESTIONS

REQUIRED = ["participant", *ITEM, "predicted_label", "confidence", "confidence_after", *QUESTIONS]
SECONDS = [f"seconds_{question}" for question in QUESTIONS]
OPTIONAL = ["sitting", "gold_label", "labels", "platform", *SECONDS]
OPTIONAL += ["excluded", "exclusion_reason", "simulated"]
# Every pair of methods is compared, so the work grows with the square of their number.
MOST_METHODS = 20

READERS: dict[str, tuple[Callable[[str], object], Any]] = {
    **dict.fromkeys(["participant", *ITEM, "predicted_label"], (cells.name, "str")),
    **dict.fromkeys(["confidence", "confidence_after"], (cells.probability, "float")),
    **dict.fromkeys(SECONDS, (cells.seconds, "float")),
    **dict.fromkeys(["excluded", "simulated"], (cells.flag, "bool")),
    **{q: (cells.one_of(OPTIONS[q]), "Int64") for q in ("q2", "q4")},
    **{q: (cells.one_of(OPTIONS[q]), "str") for q in ("q3", "q5")},
}


def check_annotations(table: pd.DataFrame) -> pd.DataFrame:
    """Return the annotations with standard spellings and types, indexed by file line.

    An index named "line" gives the line numbers; otherwise the first row is line 2. The first
    fault raises a ValueError that names its line. Unknown columns pass through.
    """
    table = standard_headers(restore_text(table))
    if table.index.name != "line":
        table.index = pd.RangeIndex(2, len(table) + 2, name="line")
    text = pd.DataFrame(
        {
            c: table[c].astype("str").fillna("").str.strip()
            for c in REQUIRED + OPTIONAL
            if c in table
        }
    )
    filled = text.ne("").any(axis="columns")
    table, text = table[filled], text[filled]
    if table.empty:
        raise ValueError("there are no annotations, only a header")
    for column in text:
        if column in READERS:
            read, dtype = READERS[str(column)]
            table[column] = parsed(text[column], read).astype(dtype)
    for column in CELL:
        standard = METHOD_NAMES if column == "method" else {}
        table[column] = one_spelling(table[column], cells.folded, standard)
    for column in ("participant", "text_id"):
        table[column] = one_spelling(table[column], cells.composed)
    table["predicted_label"], table["q1"] = settled_labels(text, table["dataset"])
    check_methods(table["method"])
    check_duplicates(table)
    check_keys(table)
    return table


def standard_headers(table: pd.DataFrame) -> pd.DataFrame:
    known = {name.replace("_", ""): name for name in REQUIRED + OPTIONAL}
    table = table.rename(columns=lambda c: known.get(re.sub(r"[\W_]", "", str(c)).lower(), c))
    missing = [name for name in REQUIRED if name not in table]
    if missing:
        found = ", ".join(map(str, table.columns[:30]))
        raise ValueError(f"the header lacks {', '.join(missing)}; it has: {found}")
    for name in table.columns[table.columns.duplicated()]:
        if name in known.values():
            raise ValueError(f"the header has {name} twice; delete or rename one")
    return table


def parsed(column: pd.Series, read: Callable[[str], object]) -> pd.Series:
    values = {}
    for line, text in column.drop_duplicates().items():
        try:
            values[text] = read(text)
        except ValueError as error:
            raise ValueError(f"line {line}: {column.name} {error}") from None
    return pd.Series([values[text] for text in column.tolist()], column.index, dtype=object)


def one_spelling(
    column: pd.Series, key: Callable[[str], str], standard: Iterable[str] = ()
) -> pd.Series:
    """Write each name in its standard spelling, or else in its most common one."""
    preferred = [*standard, *column.value_counts().index]
    spellings = {key(name): name for name in reversed(preferred)}
    return parsed(column, lambda name: spellings[key(name)]).astype("str")


def settled_labels(text: pd.DataFrame, dataset: pd.Series) -> tuple[pd.Series, pd.Series]:
    predicted, answers = text["predicted_label"].copy(), text["q1"].copy()
    for places in text.groupby(dataset.to_numpy()).indices.values():
        rows = text.iloc[places]
        read = label_reader(rows)
        predicted.iloc[places] = parsed(
            rows["predicted_label"], partial(read, gaps=set())
        ).to_numpy()
        answers.iloc[places] = parsed(rows["q1"], read).to_numpy()
    return predicted, answers


def label_reader(rows: pd.DataFrame) -> Callable[..., str | None]:
    """Read one dataset's labels: those listed, or else those that its answer keys show."""
    labels, advice = [], ""
    if "labels" in rows:
        lists = parsed(rows["labels"].drop_duplicates(), cells.label_list)
        labels = list(dict.fromkeys(label for listed in lists for label in listed))
    if not labels:
        keys = rows.filter(["predicted_label", "gold_label"]).melt()["value"].unique()
        gaps = cells.BLANKS - {cells.folded(key) for key in rows["predicted_label"].unique()}
        labels = list(
            {cells.folded(k): k for k in keys[::-1] if cells.folded(k) not in gaps}.values()
        )
        advice = ". If it is a label, list them all in a `labels` column, as JSON"
    by_fold = {cells.folded(label): label for label in labels}
    if len(labels) == 1:
        # The model gave every text one label, so only the answers show the other.
        given = rows["q1"].value_counts().index
        others = [a for a in given if cells.folded(a) not in by_fold.keys() | cells.BLANKS]
        labels += others[:1]
        by_fold |= {cells.folded(other): other for other in others[:1]}

    def read(text: str, gaps: set[str] = cells.BLANKS) -> str | None:
        if text in labels:
            return text
        if cells.folded(text) not in by_fold and cells.folded(text) not in gaps:
            raise ValueError(f"is {text!r}; give {cells.either(sorted(labels)[:20])}{advice}")
        return by_fold.get(cells.folded(text))

    return read


def check_methods(methods: pd.Series) -> None:
    if methods.nunique() > MOST_METHODS:
        raise ValueError(
            f"there are {methods.nunique()} methods, and at most {MOST_METHODS} can be compared; "
            "check that the method column holds names such as loo and ss"
        )
    if methods.eq(POOLED).any():
        line = methods.index[methods.eq(POOLED)][0]
        raise ValueError(f"line {line}: method {POOLED!r} names the pooled rows; rename it")


def check_duplicates(table: pd.DataFrame) -> None:
    first = first_lines(table, ["participant", *ITEM])
    repeats = first[table.duplicated(["participant", *ITEM])]
    if len(repeats):
        raise ValueError(
            f"line {repeats.index[0]}: duplicates line {repeats.iloc[0]}, with the same "
            "participant and item; delete one of them"
        )


def check_keys(table: pd.DataFrame) -> None:
    keyed = table.assign(rose=table["confidence_after"] > table["confidence"])
    clash = keyed.duplicated(ITEM) & ~keyed.duplicated([*ITEM, "predicted_label", "rose"])
    if clash.any():
        first = first_lines(table, ITEM)[clash]
        raise ValueError(
            f"line {first.index[0]}: is the same item as line {first.iloc[0]} with another answer "
            "key; make predicted_label, confidence and confidence_after agree, or give each text "
            "its own text_id"
        )


def first_lines(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    groups = table.groupby(columns).ngroup().to_numpy()
    return table.index.to_series().groupby(groups).transform("first")
