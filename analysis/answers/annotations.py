"""The one place where a table of annotations is checked and its spellings are settled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import by_line, first_lines, one_spelling, parsed, without_missing
from analysis.answers.labels import check_same_terms, label_reader, label_set, listed_labels
from analysis.vocabulary import CELL, ITEM, METHOD_NAMES, OPTIONS, POOLED, QUESTIONS
from protocols import confidence_rises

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
    """Return the annotations in `table` with standard spellings and types, indexed by file line.

    An index named "line" gives the line numbers; otherwise the first row is line 2. The first
    fault raises a ValueError that names its line. Unknown columns pass through.
    """
    table, text = by_line(table, REQUIRED, OPTIONAL)
    if table.empty:
        raise ValueError("there are no annotations, only a header")
    for name in ("participant", "text_id"):
        text[name] = without_missing(text[name])
    for name in text.columns.intersection(["predicted_label", "gold_label"]):
        text[name] = without_missing(text[name], listed_labels(text))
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


def settled_labels(text: pd.DataFrame, dataset: pd.Series) -> tuple[pd.Series, pd.Series]:
    predicted, answers = text["predicted_label"].copy(), text["q1"].copy()
    for places in text.groupby(dataset.to_numpy()).indices.values():
        rows = text.iloc[places]
        read = label_reader(rows, rows["q1"])
        predicted.iloc[places] = parsed(
            rows["predicted_label"], partial(read, gaps=set())
        ).to_numpy()
        answers.iloc[places] = parsed(rows["q1"], read).to_numpy()
        if not listed_labels(rows):
            check_same_terms(rows["predicted_label"], label_set(answers.iloc[places]))
    return predicted, answers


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
    keyed = table.assign(rose=confidence_rises(table["confidence"], table["confidence_after"]))
    clash = keyed.duplicated(ITEM) & ~keyed.duplicated([*ITEM, "predicted_label", "rose"])
    if clash.any():
        first = first_lines(table, ITEM)[clash]
        raise ValueError(
            f"line {first.index[0]}: is the same item as line {first.iloc[0]} with another answer "
            "key; make predicted_label, confidence and confidence_after agree, or give each text "
            "its own text_id"
        )
