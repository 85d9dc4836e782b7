"""A contrast, which is the five questions' name for a comparison."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from analysis.answers.cells import folded
from analysis.vocabulary import SCORED
from protocols import Protocol, builtin
from protocols.analysis_plan import Primary
from protocols.wording import with_analysis

BETWEEN_QUESTIONS = "q1 and q3"
COLUMNS = ["question", "first", "second", "difference", "low", "high", "p", "p_holm"]
COLUMNS += ["measure", "primary", "first_value", "second_value", "first_n", "second_n"]


@dataclass(frozen=True)
class Contrast:
    """`first` minus `second`: two methods on one question or, with no question, "q3" and "q1"."""

    question: Literal["q1", "q3"] | None = None
    first: str = "q3"
    second: str = "q1"

    def __post_init__(self) -> None:
        if self.question not in (None, *SCORED):
            raise ValueError(f'a contrast\'s question is "q1", "q3" or None, not {self.question!r}')
        if self.question is None and {self.first, self.second} != set(SCORED):
            raise ValueError('to compare two methods, give the question: "q1" or "q3"')
        if folded(self.first) == folded(self.second):
            raise ValueError("a contrast's first and second must differ")


def protocol_with(primary: Contrast | None) -> Protocol:
    """Return the built-in five questions with this primary comparison, or with none."""
    declared = Primary(phase="main", **vars(primary)) if primary else None
    return with_analysis(builtin("uncertainty"), primary=declared)


def as_contrasts(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Return the comparisons under the names and columns of contrasts.csv."""
    return comparisons.assign(
        measure=comparisons["measure"].replace({"mean": "rating", "share:yes": "yes_rate"}),
        question=comparisons["question"].replace("", BETWEEN_QUESTIONS),
    )[COLUMNS]
