"""Who dropped out and who was excluded, by condition."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.facts import StudyFacts
from analysis.jackknife import ALPHA

UNFINISHED = "unfinished sitting"
COLUMNS = ["condition", "started", "dropped_out", "excluded", "analysed"]
#: A gap this wide can bias a comparison, even in a study too small to show that it is no accident.
WIDE_GAP, FEWEST_LOST = 0.2, 3


def attrition(rows: pd.DataFrame, conditions: Sequence[str], study: StudyFacts) -> pd.DataFrame:
    """People. Someone who left before a first answer is known only to the study."""
    records = []
    for condition in conditions:
        part = rows[rows["condition"].eq(condition)]
        unfinished = part["exclusion_reason"].str.lower().str.contains(UNFINISHED)
        analysed = set(part.loc[~part["excluded"], "person"].unique())
        finished = set(part.loc[~unfinished, "person"].unique())
        started = max(study.started.get(condition, 0), part["person"].nunique())
        dropped = started - study.finished.get(condition, len(finished))
        records.append([condition, started, dropped, len(finished - analysed), len(analysed)])
    return pd.DataFrame(records, columns=COLUMNS)


def is_uneven(lost: pd.Series, started: pd.Series) -> bool:
    """Whether conditions lost different shares of their people, by a chi-square test or by much."""
    from scipy.special import chdtrc

    k, n = lost[started > 0].to_numpy(float), started[started > 0].to_numpy(float)
    if len(n) < 2 or not 0 < k.sum() < n.sum():
        return False
    rate = k.sum() / n.sum()
    p = chdtrc(len(n) - 1, ((k - n * rate) ** 2 / (n * rate * (1 - rate))).sum())
    return bool(k.max() >= FEWEST_LOST and (p < ALPHA or np.ptp(k / n) >= WIDE_GAP))
