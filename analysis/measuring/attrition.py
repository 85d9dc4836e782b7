"""Who dropped out and who was excluded, by condition."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.facts import StudyFacts
from analysis.inference.jackknife import ALPHA
from protocols import Protocol

UNFINISHED = "unfinished sitting"
COLUMNS = ["condition", "started", "dropped_out", "excluded", "analysed"]
#: A gap this wide can bias a comparison, even in a study too small to show that it is no accident.
WIDE_GAP, FEWEST_LOST = 0.2, 3


def as_assigned(
    rows: pd.DataFrame, conditions: Sequence[str], protocol: Protocol
) -> tuple[pd.DataFrame, Sequence[str]]:
    """Return the rows and the conditions by which to count people: any groups between people."""
    if not 1 < len(protocol.groups) < len(protocol.conditions):
        return rows, conditions
    groups = {name: protocol.group_of(name) for name in rows["condition"].unique()}
    return rows.assign(condition=rows["condition"].map(groups)), protocol.groups


def attrition(rows: pd.DataFrame, conditions: Sequence[str], study: StudyFacts) -> pd.DataFrame:
    """Count people by condition. Only `study` knows of those who left before a first answer."""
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
    """Return whether conditions lost unlike shares of people, by a chi-square test or by much."""
    from scipy.special import chdtrc

    k, n = lost[started > 0].to_numpy(float), started[started > 0].to_numpy(float)
    if len(n) < 2 or not 0 < k.sum() < n.sum():
        return False
    rate = k.sum() / n.sum()
    p = chdtrc(len(n) - 1, ((k - n * rate) ** 2 / (n * rate * (1 - rate))).sum())
    return bool(k.max() >= FEWEST_LOST and (p < ALPHA or np.ptp(k / n) >= WIDE_GAP))


def exclusions(rows: pd.DataFrame) -> pd.DataFrame:
    """Count the excluded rows by reason. One with two counts under each, and in "any reason"."""
    out = rows[rows["excluded"]]
    listed = out.assign(reason=out["exclusion_reason"].str.lower().str.split(";")).explode("reason")
    reasons = listed["reason"].astype("str").str.strip().replace("", "no reason given")
    parts = [*listed.groupby(reasons.to_numpy()), ("any reason", out)]
    records = [[reason, part.index.nunique(), part["person"].nunique()] for reason, part in parts]
    return pd.DataFrame(records, columns=["reason", "annotations", "participants"])
