"""A dataset's labels, as its answers and keys spell them."""

from collections.abc import Callable, Collection

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed, without_missing
from protocols.file_numbers import is_number

LIST_THEM = "list them all in a `labels` column, as JSON"


def listed_labels(rows: pd.DataFrame) -> list[str]:
    if "labels" not in rows:
        return []
    lists = parsed(without_missing(rows["labels"].drop_duplicates()), cells.label_list)
    return list(dict.fromkeys(label for listed in lists for label in listed))


def label_set(column: pd.Series) -> set[str]:
    return set(map(cells.folded, column.dropna().unique())) - {""}


def check_same_terms(column: pd.Series, others: Collection[str]) -> None:
    """Refuse labels that never match the folded `others` with which they will be compared.

    One label beside one other may be a small table in which everyone was wrong.
    """
    own = label_set(column)
    if not own or not others or not own.isdisjoint(others):
        return
    if len(own) + len(others) > 2 or is_number(min(own)) != is_number(min(others)):
        raise ValueError(
            f"line {column.index[column.ne('')][0]}: {column.name} is always "
            f"{cells.either(sorted(own)[:5])}, but is compared with "
            f"{cells.either(sorted(others)[:5])}; say what each stands for under a map's "
            f"[values.{column.name}]. If these are all different labels, {LIST_THEM}"
        )


def label_reader(rows: pd.DataFrame, answers: pd.Series) -> Callable[..., str | None]:
    """Read one dataset's labels: those listed, or else those that its answer keys show."""
    labels, advice = listed_labels(rows), ""
    if not labels:
        keys = rows.filter(["predicted_label", "gold_label"]).melt()["value"].unique()
        gaps = cells.BLANKS - {cells.folded(key) for key in rows["predicted_label"].unique() if key}
        labels = list(
            {cells.folded(k): k for k in keys[::-1] if cells.folded(k) not in gaps}.values()
        )
        advice = f". If it is a label, {LIST_THEM}"
    by_fold = {cells.folded(label): label for label in labels}
    if len(labels) == 1:
        # The model gave every text one label, so only the answers show the other.
        given = answers.value_counts().index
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
