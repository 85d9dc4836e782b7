"""The five questions' two layouts: an annotation a row, and an answer a row."""

import numpy as np
import pandas as pd

from analysis.answers.annotations import SECONDS, check_annotations
from analysis.answers.checking import OPTIONAL, TRIAL, check_answers
from analysis.answers.columns import without_missing
from analysis.answers.labels import listed_labels
from analysis.vocabulary import QUESTIONS
from protocols import Protocol, as_meant, confidence_rises, has_five_answers

SHARED = ["participant", "dataset", "model", "method", "text_id", "predicted_label", "gold_label"]
SHARED += ["confidence", "confidence_after", "labels", "platform"]
SHARED += ["excluded", "exclusion_reason", "simulated"]


def read_answers(table: pd.DataFrame, protocol: Protocol, is_checked: bool = False) -> pd.DataFrame:
    """Check a table in either layout, and return its answers as `check_answers` does."""
    if "question" not in table and "q1" in table and has_five_answers(protocol):
        return answers_of(table, protocol)
    rows = table if is_checked else check_answers(table, protocol)
    if as_meant(protocol, has_items=has_items(rows, protocol)).analysis.paper:
        # The paper's analysis counts whole annotations, whichever file they came in.
        return answers_of(annotations_of(rows), protocol)
    return rows


def has_items(rows: pd.DataFrame, protocol: Protocol) -> bool:
    """Return whether every answer has all that annotations.csv says of its item."""
    is_named = rows[["dataset", "model", "condition", "predicted_label"]].ne("").all(axis=None)
    is_measured = rows[["confidence", "confidence_after"]].notna().all(axis=None)
    return bool(is_named and is_measured and rows["phase"].eq(protocol.phases[-1].name).all())


def answers_of(annotations: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Check annotations, and return five answers for each, as `check_answers` would."""
    rows = with_flags(check_annotations(annotations))
    shared = rows.filter(SHARED).assign(condition=rows["method"], phase=protocol.phases[-1].name)
    for name in ("gold_label", "labels"):
        shared[name] = text_of(shared, name)
    shared["gold_label"] = without_missing(shared["gold_label"], listed_labels(shared))
    shared = shared.assign(**{name: "" for name in OPTIONAL if name not in shared})
    rose = confidence_rises(rows["confidence"], rows["confidence_after"])
    keys = {"q1": rows["predicted_label"].to_numpy(), "q3": np.where(rose, "yes", "no")}
    shared.attrs["restored"] = True
    parts = {
        q: shared.assign(
            question=q, answer=text_of(rows, q), key=keys.get(q, ""), seconds=rows.get(time, np.nan)
        )
        for q, time in zip(QUESTIONS, SECONDS, strict=True)
    }
    if reliance := protocol.analysis.reliance:
        # Reliance needs gold labels, which annotations need not have.
        check_answers(parts[reliance.final], protocol)
    return pd.concat(parts.values())


def annotations_of(answers: pd.DataFrame) -> pd.DataFrame:
    """Return checked answers as annotations, without excluded trials that stopped before Q5."""
    rows = answers.assign(trial=answers.groupby(TRIAL).ngroup(), method=answers["condition"])
    table = rows.drop_duplicates("trial").set_index("trial").filter(SHARED)
    for question, seconds in zip(QUESTIONS, SECONDS, strict=True):
        asked = rows[rows["question"].eq(question)].drop_duplicates("trial").set_index("trial")
        table[question], table[seconds] = asked["answer"], asked["seconds"]
    whole = table[~table["excluded"] | table["q5"].notna()]
    annotations = (whole if len(whole) else table).reset_index(drop=True)
    annotations.attrs["restored"] = True
    return annotations


def with_flags(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the optional flags. Without an `excluded` column, a row with a reason is excluded."""
    reasons = text_of(rows, "exclusion_reason")
    return rows.assign(
        exclusion_reason=reasons,
        excluded=rows.get("excluded", reasons.ne("")),
        simulated=rows.get("simulated", False),
    )


def text_of(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows.get(column, pd.Series("", rows.index)).astype("str").fillna("").str.strip()
