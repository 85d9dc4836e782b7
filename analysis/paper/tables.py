"""The paper's tables that several parts of the report use."""

import pandas as pd

from analysis.answers.layouts import annotations_of
from analysis.measuring.results import Results
from analysis.paper.accuracy import accuracy
from analysis.paper.agreement import agreement
from analysis.paper.contrasts import as_contrasts
from analysis.paper.regression import regression
from analysis.paper.scoring import scored, without_excluded
from analysis.vocabulary import POOLED


class Tables:
    """`everything` has every scored annotation, and `rows` those that are not excluded."""

    def __init__(self, results: Results) -> None:
        self.everything = scored(annotations_of(results.everything))
        self.rows = without_excluded(self.everything)
        self.accuracy = accuracy(self.rows)
        self.agreement = agreement(self.rows)
        self.contrasts = as_contrasts(results.comparisons)
        self.regression = regression(results)


def without_echo(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the pooled rows where they only repeat a single method's."""
    return table[table["method"] != POOLED] if table["method"].nunique() == 2 else table
