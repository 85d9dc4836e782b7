"""Each function takes the DataFrame of annotations.csv and returns one of the report's CSV files.

Excluded annotations are left out. Shares are fractions of 1, and `low` and `high` bound a 95%
interval. A figure that the data cannot give is NaN here, and an empty cell in the file.
"""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

import pandas as pd

from analysis.diagnostics import Diagnosis
from analysis.facts import StudyFacts
from analysis.scoring import kept, marked, scored
from analysis.tables import accuracy as accuracies
from analysis.tables import agreement as alphas
from analysis.tables import contrasts as differences
from analysis.tables import counts, opinions
from analysis.tables import regression as odds
from analysis.tables.contrasts import Contrast
from analysis.vocabulary import CELL


def accuracy(
    annotations: pd.DataFrame, *, by: Sequence[str] = tuple(CELL), with_excluded: bool = False
) -> pd.DataFrame:
    """Q1 and Q3 accuracy beside the best constant answer's. `by=["method"]` pools the rest."""
    rows = scored(annotations)
    return marked(accuracies.accuracy(rows if with_excluded else kept(rows), factors(by)), rows)


def majority(annotations: pd.DataFrame, *, by: Sequence[str] = tuple(CELL)) -> pd.DataFrame:
    """The accuracy of each item's most common answer; a tie of two counts half."""
    return table(accuracies.majority, annotations, factors(by))


def ratings(annotations: pd.DataFrame) -> pd.DataFrame:
    """Every option of Q2 and Q4, with the mean, by method and for "all"."""
    return table(opinions.ratings, annotations)


def preference(
    annotations: pd.DataFrame, *, per: Literal["annotation", "person"] = "annotation"
) -> pd.DataFrame:
    """Every option of Q5, by method and for "all". `wanted` is uncertainty and both together."""
    if per not in ("annotation", "person"):
        raise ValueError(f'per is "annotation" or "person", not {per!r}')
    return table(opinions.preference, annotations, per == "person")


def confidence_change(annotations: pd.DataFrame) -> pd.DataFrame:
    """The measured change in confidence behind each answer to Q4, with Spearman's `rho`."""
    return table(opinions.confidence_change, annotations)


def contrasts(annotations: pd.DataFrame, primary: Contrast | None = None) -> pd.DataFrame:
    """Differences, the primary one first; `p_holm` corrects all the others as one family.

    `measure` is "accuracy", "net" (accuracy minus its baseline), "rating" or "yes_rate".
    """
    return table(differences.contrasts, annotations, primary)


def regression(annotations: pd.DataFrame, primary: Contrast | None = None) -> pd.DataFrame:
    """Each accuracy contrast as an odds ratio, adjusted for model and dataset."""
    return table(odds.regression, annotations, primary)


def agreement(annotations: pd.DataFrame) -> pd.DataFrame:
    """Krippendorff's alpha for each question."""
    return table(alphas.agreement, annotations)


def exclusions(annotations: pd.DataFrame) -> pd.DataFrame:
    """Excluded annotations and their participants, counted by reason."""
    rows = scored(annotations)
    return marked(counts.exclusions(rows), rows)


def write_report(
    annotations: pd.DataFrame,
    out: str | PathLike[str],
    *,
    study: StudyFacts | None = None,
    explanations: Sequence[Mapping[str, Any]] = (),
    primary: Contrast | None = None,
    declared: bool = True,
) -> str:
    """Write the report into the folder `out`, and return its summary for a terminal.

    Other files in `out` are left alone, and a failure leaves the previous report whole.
    `declared=False` says that `primary` was chosen after the answers were collected.
    """
    # The report needs matplotlib, which the web server must not load.
    from analysis.report.build import build

    return build(scored(annotations), out, study or StudyFacts(), explanations, primary, declared)


def write_diagnosis(diagnosis: Diagnosis, out: str | PathLike[str]) -> str:
    """Add the evaluation without people to the folder `out`, and return its summary."""
    from analysis.diagnostics.build import build

    return build(diagnosis, out)


def table(make: Callable[..., pd.DataFrame], annotations: pd.DataFrame, *args: Any) -> pd.DataFrame:
    rows = scored(annotations)
    return marked(make(kept(rows), *args), rows)


def factors(by: Sequence[str]) -> list[str]:
    names = [by] if isinstance(by, str) else list(dict.fromkeys(by))
    if not set(names) <= set(CELL):
        raise ValueError(f"by takes any of {CELL}, not {names}")
    return names
