"""A dataset's labels, as its answers and keys spell them."""

from collections.abc import Callable

import pandas as pd

from analysis import cells
from analysis.columns import parsed


def label_reader(rows: pd.DataFrame, answers: pd.Series) -> Callable[..., str | None]:
    """Read one dataset's labels: those listed, or else those that its answer keys show."""
    labels, advice = [], ""
    if "labels" in rows:
        lists = parsed(rows["labels"].drop_duplicates(), cells.label_list)
        labels = list(dict.fromkeys(label for listed in lists for label in listed))
    if not labels:
        keys = rows.filter(["predicted_label", "gold_label"]).melt()["value"].unique()
        gaps = cells.BLANKS - {cells.folded(key) for key in rows["predicted_label"].unique() if key}
        labels = list(
            {cells.folded(k): k for k in keys[::-1] if cells.folded(k) not in gaps}.values()
        )
        advice = ". If it is a label, list them all in a `labels` column, as JSON"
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
