"""Checked annotations, marked against their answer keys."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.answers.annotations import OPTIONAL, REQUIRED, check_annotations
from analysis.answers.layouts import with_flags
from analysis.inference.estimates import Sample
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


def without_excluded(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~rows["excluded"]]


def sample(values: ArrayLike, rows: pd.DataFrame) -> Sample:
    """Make the sample with one value for each annotation, which is a row of the jackknife."""
    return replace(Sample.of(values, rows), trial=np.arange(len(rows)))


def explained(rows: pd.DataFrame) -> pd.DataFrame:
    """Leave out the control, unless it is all there is: random highlights explain nothing."""
    real = rows["method"] != CONTROL
    return rows[real] if real.any() else rows


def groups(rows: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[dict, pd.DataFrame]]:
    for values, group in rows.groupby(list(by)) if by else [((), rows)]:
        yield dict(zip(by, values, strict=True)), group


def by_method_and_pooled(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for method, group in rows.groupby("method"):
        yield str(method), group
    if len(rows):
        yield POOLED, rows
