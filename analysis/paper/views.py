"""Each function takes `annotations`, a DataFrame of annotations.csv, and returns a report's table.

Excluded annotations are left out. Shares are fractions of 1, and `low` and `high` bound a 95%
interval. A figure that the data cannot give is NaN here, and an empty cell in the file.

>>> item = {"model": "m", "dataset": "d", "method": "ss", "text_id": 1, "predicted_label": "good"}
>>> rest = {"confidence": 0.6, "confidence_after": 0.9, "q2": 4, "q3": "yes", "q4": 2, "q5": "both"}
>>> annotations = pd.DataFrame({"participant": ["a", "b"], "q1": ["good", "bad"], **item, **rest})
>>> accuracy(annotations).set_index("question")["accuracy"].to_dict()
{'q1': 0.5, 'q3': 1.0}
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import pandas as pd

from analysis.answers.layouts import answers_of
from analysis.measuring import attrition
from analysis.measuring.results import Results, with_simulated_flag
from analysis.paper import accuracy as accuracies
from analysis.paper import agreement as alphas
from analysis.paper import opinions
from analysis.paper import regression as odds
from analysis.paper.contrasts import Contrast, as_contrasts, protocol_with
from analysis.paper.scoring import scored, without_excluded
from analysis.vocabulary import CELL


def accuracy(
    annotations: pd.DataFrame, *, by: Sequence[str] = tuple(CELL), with_excluded: bool = False
) -> pd.DataFrame:
    """Return the `accuracy` of `annotations` on Q1 and Q3, beside the constant `baseline`.

    There is a row for each value of `by`: any of "model", "dataset" and "method". `with_excluded`
    puts the excluded annotations back.
    """
    rows = scored(annotations)
    return with_simulated_flag(
        accuracies.accuracy(rows if with_excluded else without_excluded(rows), factors(by)), rows
    )


def majority(annotations: pd.DataFrame, *, by: Sequence[str] = tuple(CELL)) -> pd.DataFrame:
    """Return the accuracy of each item's commonest answer in `annotations`, grouped by `by`."""
    return table(accuracies.majority, annotations, factors(by))


def ratings(annotations: pd.DataFrame) -> pd.DataFrame:
    """Return the `share` of each option of Q2 and Q4 in `annotations`, and their `mean`."""
    return table(opinions.ratings, annotations)


def preference(
    annotations: pd.DataFrame, *, per: Literal["annotation", "person"] = "annotation"
) -> pd.DataFrame:
    """Return the `share` of each option of Q5 in `annotations`, by method and for "all".

    Each annotation has one vote, or with `per="person"` each person. `wanted` is the share of
    "uncertainty" and "both" together.
    """
    if per not in ("annotation", "person"):
        raise ValueError(f'per is "annotation" or "person", not {per!r}')
    return table(opinions.preference, annotations, per == "person")


def confidence_change(annotations: pd.DataFrame) -> pd.DataFrame:
    """Return the real `change` behind each answer to Q4 in `annotations`, and Spearman's `rho`."""
    return table(opinions.confidence_change, annotations)


def contrasts(annotations: pd.DataFrame, primary: Contrast | None = None) -> pd.DataFrame:
    """Return each `difference` in `annotations` between two methods, or between Q3 and Q1.

    `primary`, by default Q3 against Q1, comes first, and `p_holm` corrects all the others.
    `measure` is "accuracy", "net" (accuracy minus its baseline), "rating" or "yes_rate".
    """
    results = results_of(annotations, primary)
    return with_simulated_flag(as_contrasts(results.comparisons), results.everything)


def regression(annotations: pd.DataFrame, primary: Contrast | None = None) -> pd.DataFrame:
    """Return each accuracy contrast in `annotations` as an `odds_ratio`, adjusted for its cell.

    A cell is a model and a dataset. `primary` sets the direction of its pair, as in `contrasts`.
    """
    results = results_of(annotations, primary)
    return with_simulated_flag(odds.regression(results), results.everything)


def agreement(annotations: pd.DataFrame) -> pd.DataFrame:
    """Return Krippendorff's `alpha` over the items in `annotations`, for each question."""
    return table(alphas.agreement, annotations)


def exclusions(annotations: pd.DataFrame) -> pd.DataFrame:
    """Return the excluded `annotations` and their participants, counted by `reason`."""
    rows = scored(annotations)
    return with_simulated_flag(attrition.exclusions(rows), rows)


def results_of(annotations: pd.DataFrame, primary: Contrast | None) -> Results:
    protocol = protocol_with(primary)
    return Results(answers_of(annotations, protocol), protocol)


def table(make: Callable[..., pd.DataFrame], annotations: pd.DataFrame, *args: Any) -> pd.DataFrame:
    rows = scored(annotations)
    return with_simulated_flag(make(without_excluded(rows), *args), rows)


def factors(by: Sequence[str]) -> list[str]:
    names = [by] if isinstance(by, str) else list(dict.fromkeys(by))
    if not set(names) <= set(CELL):
        raise ValueError(f"by takes any of {CELL}, not {names}")
    return names
