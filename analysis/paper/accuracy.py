"""Accuracy on Q1 and Q3: per annotation, and per item by majority vote."""

from collections.abc import Sequence

import pandas as pd

from analysis.inference.estimates import share
from analysis.measuring.measures import constant_score
from analysis.paper.scoring import groups, sample
from analysis.vocabulary import CELL, ITEM, SCORED

COLUMNS = ["question", "correct", "n", "accuracy", "low", "high", "baseline"]
COLUMNS += ["missing", "texts", "participants"]


def accuracy(rows: pd.DataFrame, by: Sequence[str] = CELL) -> pd.DataFrame:
    records = []
    for names, group in groups(rows, by):
        for question in SCORED:
            answered = group[group[question].notna()]
            if len(answered):
                marks = answered[f"{question}_correct"]
                value, low, high, _ = share(sample(marks, answered))
                baseline = constant_score(answered, f"{question}_key")
                counts = [len(group) - len(marks), *answered[["text", "person"]].nunique()]
                figures = [int(marks.sum()), len(marks), value, low, high, baseline, *counts]
                records.append([*names.values(), question, *figures])
    return pd.DataFrame(records, columns=[*by, *COLUMNS])


def majority(rows: pd.DataFrame, by: Sequence[str] = CELL) -> pd.DataFrame:
    records = []
    items = {question: votes(rows, question) for question in SCORED}
    for question, voted in items.items():
        for names, group in groups(voted, by):
            if len(group):
                figures = [group["credit"].sum(), len(group), group["credit"].mean()]
                baseline = constant_score(group, f"{question}_key")
                records.append([*names.values(), question, *figures, baseline])
    return pd.DataFrame(records, columns=[*by, "question", "correct", "n", "accuracy", "baseline"])


def votes(rows: pd.DataFrame, question: str) -> pd.DataFrame:
    """Return a row for each item. The answers that tie for the most votes share its one point."""
    answered = rows[rows[question].notna()]
    backers = answered.groupby(["item", question])["item"].transform("size")
    winners = answered[backers == backers.groupby(answered["item"]).transform("max")]
    credit = winners.groupby("item")[f"{question}_correct"].transform("mean")
    return winners.assign(credit=credit).drop_duplicates("item")


def hardest(rows: pd.DataFrame, most: int = 6) -> pd.DataFrame:
    """Return the items with the largest share of wrong answers to Q1 and Q3 together."""
    items = rows.groupby([*ITEM, "predicted_label"], as_index=False).agg(
        confidence=("confidence", "first"),
        confidence_after=("confidence_after", "first"),
        q1_correct=("q1_correct", "sum"),
        q1_n=("q1_correct", "count"),
        q3_correct=("q3_correct", "sum"),
        q3_n=("q3_correct", "count"),
    )
    items = items.astype({"method": "str", "q1_correct": int, "q3_correct": int})
    items["n"] = items["q1_n"] + items["q3_n"]
    items["accuracy"] = (items["q1_correct"] + items["q3_correct"]) / items["n"]
    missed = items[items["accuracy"] < 1].sort_values(["accuracy", "n"], ascending=[True, False])
    return missed.head(most).reset_index(drop=True)
