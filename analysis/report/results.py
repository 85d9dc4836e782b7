"""Every table of one analysis, computed once."""

from dataclasses import dataclass

import pandas as pd

from analysis.scoring import kept
from analysis.tables import accuracy, agreement, contrasts, opinions, regression
from analysis.tables.contrasts import Contrast
from analysis.vocabulary import POOLED


@dataclass(frozen=True)
class Results:
    everything: pd.DataFrame
    rows: pd.DataFrame
    accuracy: pd.DataFrame
    by_method: pd.DataFrame
    majority: pd.DataFrame
    contrasts: pd.DataFrame
    regression: pd.DataFrame
    ratings: pd.DataFrame
    change: pd.DataFrame
    preference: pd.DataFrame
    preference_by_person: pd.DataFrame
    agreement: pd.DataFrame

    @classmethod
    def of(cls, everything: pd.DataFrame, primary: Contrast | None) -> "Results":
        rows = kept(everything)
        return cls(
            everything=everything,
            rows=rows,
            accuracy=accuracy.accuracy(rows),
            by_method=accuracy.accuracy(rows, ["method"]),
            majority=accuracy.majority(rows),
            contrasts=contrasts.contrasts(rows, primary),
            regression=regression.regression(rows, primary),
            ratings=opinions.ratings(rows),
            change=opinions.confidence_change(rows),
            preference=opinions.preference(rows),
            preference_by_person=opinions.preference(rows, per_person=True),
            agreement=agreement.agreement(rows),
        )


def without_echo(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the pooled rows where they only repeat a single method's."""
    return table[table["method"] != POOLED] if table["method"].nunique() == 2 else table
