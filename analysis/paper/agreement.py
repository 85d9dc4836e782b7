"""Krippendorff's alpha over items."""

from math import nan

import numpy as np
import pandas as pd

LEVELS = {"q1": "nominal", "q2": "ordinal", "q3": "nominal", "q4": "ordinal", "q5": "nominal"}


def agreement(rows: pd.DataFrame) -> pd.DataFrame:
    records = []
    for question, level in LEVELS.items():
        given = rows[rows[question].notna()]
        paired = given[given.duplicated("item", keep=False)]
        # Nobody can give one dataset's label to another's text. Counting that as a way to
        # disagree by chance would inflate alpha, so Q1's chance is taken within each dataset.
        parts = [part for _, part in paired.groupby("dataset")] if question == "q1" else [paired]
        sums = [disagreement(part["item"], part[question], level) for part in parts if len(part)]
        observed, expected = np.sum([(0, 0), *sums], axis=0)
        alpha = 1 - observed / expected if expected > 0 else nan
        records.append([question, level, alpha, paired["item"].nunique(), len(paired)])
    return pd.DataFrame(records, columns=["question", "level", "alpha", "items", "n"])


def disagreement(items: pd.Series, answers: pd.Series, level: str) -> tuple[float, float]:
    """Sum the distances between pairs of answers: as seen within items, and as chance gives."""
    n, raters = len(answers), items.groupby(items).size()
    if level == "nominal":
        alike = answers.groupby([items, answers]).size().pow(2).groupby(level=0).sum()
        observed = ((raters**2 - alike) / (raters - 1)).sum()
        return observed, (n**2 - answers.value_counts().pow(2).sum()) / (n - 1)
    # The ordinal distance between two answers is the squared difference of their mid-ranks.
    ranks = answers.rank()
    return (raters * ranks.groupby(items).var()).sum(), n * ranks.to_numpy().var(ddof=1)
