"""Checking that gold labels and predictions are in the terms of the answers to be set by them."""

import json
from collections.abc import Collection

import pandas as pd

from analysis.answers import cells
from analysis.answers.columns import parsed
from analysis.answers.labels import check_same_terms, label_set, listed_labels
from analysis.answers.options import option_key, read_options
from analysis.doubts import doubt
from protocols import Question
from protocols.codings import codings


def check_label_columns(
    asked: pd.DataFrame, dataset: pd.DataFrame, needed: Collection[str]
) -> None:
    """Check the `needed` columns of a label question's rows, among those of the whole `dataset`."""
    listed = listed_labels(dataset)
    gold = label_set(dataset["gold_label"])
    said = label_set(dataset.loc[dataset["question"].isin(asked["question"][:1]), "answer"])
    # The key comes first. Advice that is no key may hold other values, such as "unsure".
    key = next(iter(needed))
    if listed:
        read_options(asked[key], {label: label for label in listed})
    else:
        for name in needed:
            check_same_terms(dataset[name], said if name == key else label_set(dataset[key]))
    if key != "gold_label":
        return
    if not listed and len(gold) > 1 and (unsaid := gold - said) and said - gold:
        doubt(
            f"nobody answered {min(unsaid)!r}, which is a gold_label, and the answer "
            f"{min(said - gold)!r} never is one. Check that both number the labels alike."
        )
    labels = set(map(cells.folded, listed)) or (gold if len(gold) > 1 else gold | said)
    warn_of_other_advice(asked["predicted_label"], labels)


def check_share_labels(asked: pd.DataFrame, needed: Collection[str]) -> None:
    """Check the `needed` columns against the labels among which the answers share their points."""
    shared = (json.loads(answer) for answer in asked["answer"].unique() if answer)
    labels = set(map(cells.folded, {label for shares in shared for label in shares}))
    listed = listed_labels(asked)
    known = set(map(cells.folded, listed))

    def refuse_strangers(answer: str) -> None:
        for label in json.loads(answer) if answer else ():
            if cells.folded(label) not in known:
                raise ValueError(f"has a share for {label[:80]!r}; give {cells.either(listed)}")

    if known and labels - known:
        parsed(asked["answer"], refuse_strangers)
    labels |= known
    for name in needed if labels else ():
        check_same_terms(asked[name], labels)
        if name == "predicted_label":
            warn_of_other_advice(asked[name], labels)
        else:
            read_options(asked[name], {label: label for label in labels})


def choice_labels(
    column: pd.Series, question: Question, written_as: str, *, is_key: bool
) -> pd.Series:
    """Return the values of the options that a column of gold labels or predictions names."""
    name, both = str(column.name), codings(question.options, option_key).values()
    is_option = parsed(column, lambda text: any(text in coding for coding in both)).astype(bool)
    must_be = (is_option | is_key).to_numpy()
    labels = column.copy()
    read = read_options(column[must_be], question.options, written_as=written_as, name=name)
    labels[must_be] = read.fillna("").to_numpy()
    return labels


def warn_of_other_advice(predicted: pd.Series, labels: Collection[str]) -> None:
    others = [(line, text) for line, text in predicted.drop_duplicates().items() if text]
    others = [(line, text) for line, text in others if cells.folded(text) not in labels]
    if others:
        doubt(
            f"line {others[0][0]}: predicted_label is "
            f"{cells.either([text[:80] for _, text in others[:5]])}, which no gold_label is, so it "
            "counts as wrong advice. If it is no advice at all, leave those cells empty."
        )
