"""A grid's statements, as one scale."""

from math import nan

import pandas as pd

from protocols import Question


def statement_points(answered: pd.DataFrame, question: Question) -> pd.DataFrame:
    """Give a column for each statement and a row for each trial, with the reversed ones turned.

    A row's index is that of the trial's first answer. A skipped statement is NaN.
    """
    names, (low, high) = answered["question"].str.partition(".")[2], question.bounds
    points = answered["answer"].astype(float)
    points = points.mask(names.isin(question.reversed_parts), low + high - points)
    first = answered.index.to_series().groupby(answered["trial"]).transform("first")
    table = pd.DataFrame({"place": first, "name": names, "points": points})
    return table.pivot_table("points", "place", "name").reindex(columns=list(question.listed(())))


def cronbach_alpha(points: pd.DataFrame) -> float:
    """Return Cronbach's alpha over the rows that have every statement, if their sums vary."""
    whole, count = points.dropna(), points.shape[1]
    total = whole.sum(axis="columns").var()
    return float(count / (count - 1) * (1 - whole.var().sum() / total)) if total > 0 else nan
