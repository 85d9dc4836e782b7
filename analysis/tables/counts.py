"""Who and what was left out."""

import pandas as pd

from analysis.vocabulary import QUESTIONS

ANY_REASON = "any reason"


def exclusions(rows: pd.DataFrame) -> pd.DataFrame:
    """An annotation with two reasons counts under each, and once under "any reason"."""
    out = rows[rows["excluded"]]
    listed = out.assign(reason=out["exclusion_reason"].str.lower().str.split(";")).explode("reason")
    reasons = listed["reason"].astype("str").str.strip().replace("", "no reason given")
    parts = [*listed.groupby(reasons.to_numpy()), (ANY_REASON, out)]
    records = [[reason, part.index.nunique(), part["person"].nunique()] for reason, part in parts]
    return pd.DataFrame(records, columns=["reason", "annotations", "participants"])


def missing(rows: pd.DataFrame) -> pd.DataFrame:
    records = [[q, rows[q].count(), rows[q].isna().sum()] for q in QUESTIONS]
    return pd.DataFrame(records, columns=["question", "answered", "missing"])
