"""Checked annotations, marked against their answer keys."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from analysis.annotations import OPTIONAL, REQUIRED, check_annotations
from analysis.vocabulary import CONTROL, ITEM, POOLED, SCORED, in_order
from protocols import confidence_rises


def scored(annotations: pd.DataFrame) -> pd.DataFrame:
    """Add each question's key and mark, and a number for each text, person and item."""
    rows = check_annotations(annotations).filter(REQUIRED + OPTIONAL).reset_index(drop=True)
    rows = with_flags(rows)
    rows["method"] = pd.Categorical(rows["method"], in_order(rows["method"].unique()))
    rows["text"] = rows.groupby(["dataset", "text_id"]).ngroup()
    rows["person"] = rows.groupby("participant").ngroup()
    rows["item"] = rows.groupby(ITEM).ngroup()
    rows["q1_key"] = rows["predicted_label"]
    rose = confidence_rises(rows["confidence"], rows["confidence_after"])
    rows["q3_key"] = np.where(rose, "yes", "no")
    for q in SCORED:
        rows[f"{q}_correct"] = rows[q].eq(rows[f"{q}_key"]).astype(float).where(rows[q].notna())
    return rows.astype({"q2": float, "q4": float})


def with_flags(rows: pd.DataFrame) -> pd.DataFrame:
    """Without an `excluded` column, a row that gives a reason is excluded."""
    reasons = rows.get("exclusion_reason", pd.Series("", rows.index))
    reasons = reasons.astype("str").fillna("").str.strip()
    return rows.assign(
        exclusion_reason=reasons,
        excluded=rows.get("excluded", reasons.ne("")),
        simulated=rows.get("simulated", False),
    )


def kept(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~rows["excluded"]]


def explained(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the control, unless it is all there is: random highlights explain nothing."""
    real = rows["method"] != CONTROL
    return rows[real] if real.any() else rows


def constant_score(answered: pd.DataFrame, question: str) -> float:
    """The accuracy of someone who answers each time with the dataset's most common key."""
    counts = Counter(
        zip(*(answered[c].tolist() for c in ("dataset", f"{question}_key")), strict=True)
    )
    best = {dataset: count for (dataset, _), count in reversed(counts.most_common())}
    return sum(best.values()) / len(answered)


def groups(rows: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[dict, pd.DataFrame]]:
    for values, group in rows.groupby(list(by)) if by else [((), rows)]:
        yield dict(zip(by, values, strict=True)), group


def by_method_and_pooled(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for method, group in rows.groupby("method"):
        yield str(method), group
    if len(rows):
        yield POOLED, rows


def marked(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Say in the table itself when any of the answers behind it is simulated."""
    return table.assign(simulated=True) if rows["simulated"].any() else table
