"""Answers that share their points among the labels, as numbers."""

import json

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.answers import cells

Floats = NDArray[np.float64]
# Shares that differ by less than this were equal before they were rounded.
TIE = 1e-9


def shares_on(answers: pd.Series, labels: pd.Series) -> tuple[Floats, Floats]:
    """Return each answer's share on its own one of `labels`, and a row of all its shares."""
    codes, texts = pd.factorize(answers)
    read = pd.DataFrame([json.loads(text) for text in texts.tolist()], dtype=float).fillna(0)
    label_codes, names = pd.factorize(labels)
    folds = [cells.folded(str(label)) for label in read.columns]
    on_label = np.zeros((len(read), len(names)))
    for place, name in enumerate(names.tolist()):
        # One list of labels can hold two that differ only in case, and marking then keeps it.
        is_spelled = name != cells.folded(name) or folds.count(name) > 1
        is_exact = is_spelled and name in read.columns
        own = read.columns == name if is_exact else [fold == cells.folded(name) for fold in folds]
        on_label[:, place] = read.loc[:, own].sum(axis="columns")
    return on_label[codes, label_codes], read.to_numpy()[codes]


def top_label_scores(answers: pd.Series, keys: pd.Series) -> Floats:
    """Score 1 where the key has the largest share, divided among the labels that tie for it."""
    on_key, every = shares_on(answers, keys)
    top = every.max(axis=1) - TIE
    return (on_key >= top) / (every >= top[:, None]).sum(axis=1)


def brier_scores(answers: pd.Series, keys: pd.Series) -> Floats:
    """Return each answer's squared error, summed over the labels."""
    on_key, every = shares_on(answers, keys)
    return (every**2).sum(axis=1) - 2 * on_key + 1
