"""Checked answers, numbered by person and text and ready to compare with their keys."""

from collections.abc import Iterable

import pandas as pd

from analysis import cells
from analysis.columns import parsed
from analysis.experiment.answers import TRIAL, check_answers
from analysis.vocabulary import CONTROL, in_order
from protocols import Protocol


def marked_answers(answers: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """`said`, `right`, `gold` and `predicted` are spelled alike, so that they can be compared."""
    rows = check_answers(answers, protocol).reset_index(drop=True)
    rows["person"] = rows.groupby("participant").ngroup()
    rows["text"] = rows.groupby(["dataset", "text_id"]).ngroup()
    rows["trial"] = rows.groupby(TRIAL).ngroup()
    reliance = protocol.analysis.reliance
    compared = [name for name, question in protocol.questions.items() if question.key]
    compared += [reliance.initial or "", reliance.final] if reliance else []
    rows["said"] = folded(rows["answer"].where(rows["question"].isin(compared), ""))
    for name, column in {"right": "key", "gold": "gold_label"}.items():
        rows[name] = folded(rows[column])
    rows["predicted"] = folded(rows["predicted_label"])
    return rows


def folded(column: pd.Series) -> pd.Series:
    return parsed(column, cells.folded).astype("str")


def analysed(rows: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Without excluded answers and unscored phases."""
    scored = [phase.name for phase in protocol.phases if phase.is_analysed]
    return rows[~rows["excluded"] & rows["phase"].isin(scored)]


def control_first(protocol: Protocol, found: Iterable[str]) -> list[str]:
    """The conditions in order. Where they are methods, `random` is the control."""
    if protocol.conditions:
        return list(protocol.conditions)
    return sorted(in_order(set(found) - {""}), key=lambda method: method != CONTROL)
