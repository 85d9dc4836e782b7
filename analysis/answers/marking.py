"""Checked answers, numbered by person and text and ready to compare with their keys."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from analysis.answers import cells
from analysis.answers.checking import TRIAL
from analysis.answers.columns import parsed
from analysis.answers.labels import listed_labels
from analysis.answers.shares import top_label_scores
from analysis.vocabulary import CONTROL, in_order
from protocols import Protocol


def marked_answers(checked: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Number each checked answer's `person`, `text` and `trial`, and prepare it for marking.

    `said`, `right`, `gold` and `predicted` are the answer, its key and the two labels, spelled
    alike so that they can be compared. `score` is 1 for a right answer, and NaN without a key.
    """
    rows = checked.reset_index(drop=True)
    rows["person"] = rows.groupby("participant").ngroup()
    rows["text"] = rows.groupby(["dataset", "text_id"]).ngroup()
    rows["trial"] = rows.groupby(TRIAL, sort=False).ngroup()
    reliance = protocol.analysis.reliance
    compared = [name for name, question in protocol.questions.items() if question.key]
    compared += [reliance.initial or "", reliance.final] if reliance else []
    shared = [name for name in compared if name and protocol.questions[name].gives_shares]
    compared = [name for name in compared if name not in shared]
    rows["said"] = rows["answer"].where(rows["question"].isin(compared), "")
    columns = {"said": "said", "right": "key", "gold": "gold_label", "predicted": "predicted_label"}
    # One list of labels can hold two that differ only in case, such as "US" and "us".
    lists = (
        listed_labels(part) for _, part in rows[["labels"]].drop_duplicates().groupby("labels")
    )
    alike = {
        fold for labels in lists for fold, n in Counter(map(cells.folded, labels)).items() if n > 1
    }

    def spelled(text: str) -> str:
        return text if cells.folded(text) in alike else cells.folded(text)

    rows = rows.assign(**{k: parsed(rows[c], spelled).astype("str") for k, c in columns.items()})
    is_scored = rows["key"].ne("") & rows["answer"].ne("")
    rows["score"] = rows["said"].eq(rows["right"]).astype(float).where(is_scored)
    if (has_shares := is_scored & rows["question"].isin(shared)).any():
        scores = top_label_scores(rows.loc[has_shares, "answer"], rows.loc[has_shares, "right"])
        rows.loc[has_shares, "score"] = scores
    return rows


def control_first(protocol: Protocol, found: Iterable[str]) -> list[str]:
    """List the conditions in order. Where they are the methods `found`, `random` is the control."""
    if protocol.conditions:
        return list(protocol.conditions)
    return sorted(in_order(set(found) - {""}), key=lambda method: method != CONTROL)
