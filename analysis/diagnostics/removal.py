"""Confidence before and after deleting uncertain words, beside deleting as many random ones."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import t

from analysis.inference.jackknife import ALPHA
from analysis.measuring.calibration import confidence_bins
from analysis.vocabulary import CELL, CONTROL, in_order

TEXT = ["dataset", "text_id"]
NOTHING = "none"


def mean_over_texts(values: pd.Series, rows: pd.DataFrame) -> tuple[float, float, float]:
    """Return the mean and its t interval. Models share texts, so each text counts once."""
    means = values.groupby([rows[name] for name in TEXT]).mean().dropna()
    half = t.ppf(1 - ALPHA / 2, len(means) - 1) * means.sem() if len(means) > 1 else np.nan
    return means.mean(), means.mean() - half, means.mean() + half


def removal(explanations: pd.DataFrame, by: Sequence[str] = (*CELL, "bin")) -> pd.DataFrame:
    """Tabulate the change in confidence on deleting words, with intervals paired within texts."""
    binned = explanations.assign(bin=confidence_bins(explanations["confidence"]))
    rows = []
    for names, part in binned.groupby(list(by)):
        row = dict(zip(by, names, strict=True)) | {"n": len(part)}
        row |= part[["confidence", "confidence_after", "confidence_random", "deleted"]].mean()
        for prefix, after in (("", "confidence_after"), ("random_", "confidence_random")):
            estimate = mean_over_texts(part[after] - part["confidence"], part)
            row |= zip([f"{prefix}{n}" for n in ("change", "low", "high")], estimate, strict=True)
        rows.append(row)
    return pd.DataFrame(rows)


def removal_contrasts(explanations: pd.DataFrame) -> pd.DataFrame:
    """Compare each method with deleting nothing, with its control, and with the others."""
    wide = explanations.set_index([*TEXT, "model", "method"]).unstack("method")
    after, rows = wide["confidence_after"], wide.index.to_frame()
    methods = in_order(explanations["method"])
    differences = {}
    for method in methods:
        differences[method, NOTHING] = after[method] - wide["confidence"][method]
        differences[method, CONTROL] = after[method] - wide["confidence_random"][method]
    for second, first in combinations(methods, 2):
        differences[first, second] = after[first] - after[second]
    return pd.DataFrame(
        [(*pair, *mean_over_texts(values, rows)) for pair, values in differences.items()],
        columns=["first", "second", "difference", "low", "high"],
    )


def typical_examples(explanations: pd.DataFrame) -> pd.DataFrame:
    """Pick each cell's text with the median change, among those with both kinds of word."""
    both = explanations[explanations[["important", "uncertain"]].map(len).all(axis=1)]
    ordered = both.assign(change=both["confidence_example"] - both["confidence"])
    ordered = ordered.sort_values([*CELL, "change", "text_id"])
    cells = ordered.groupby(CELL)
    return ordered[cells.cumcount() == cells["change"].transform("size") // 2]
