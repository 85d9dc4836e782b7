"""Accuracy net of the best constant answer, which is itself estimated from the texts drawn."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.jackknife import Clusters, Estimate, Floats, Offset, difference

Codes = NDArray[np.int64]
# Only a dataset's most common keys have any chance of being the best.
CONTENDERS = 20
DRAWS = 2000


def net_difference(
    marks: tuple[ArrayLike, ArrayLike],
    keys: tuple[Codes, Codes],
    dataset: Codes,
    clusters: Clusters,
) -> Estimate:
    """The first side's accuracy above its baseline, minus the second's."""
    first, second = (
        baseline(key, dataset, clusters.text, ~np.isnan(np.asarray(side, float)))
        for side, key in zip(marks, keys, strict=True)
    )
    offset = Offset(
        second.value - first.value, second.by_text - first.by_text, second.bias - first.bias
    )
    return difference(*marks, clusters, offset)


def baseline(key: Codes, dataset: Codes, text: Codes, given: NDArray[np.bool_]) -> Offset:
    """The score of each dataset's most common key, chosen afresh when a text is deleted."""
    lost = np.zeros(text.max() + 1)
    key, dataset, text = key[given], dataset[given], text[given]
    right = bias = 0.0
    order = np.argsort(dataset)
    for rows in np.split(order, np.flatnonzero(np.diff(dataset[order])) + 1):
        texts, place, sizes = np.unique(text[rows], return_inverse=True, return_counts=True)
        keys, totals = np.unique(key[rows], return_counts=True)
        leaders = keys[np.argsort(-totals, kind="stable")[:CONTENDERS]]
        counts = np.array([np.bincount(place, key[rows] == k) for k in leaders], float).T
        right += totals.max()
        lost[texts] = totals.max() - (counts.sum(axis=0) - counts).max(axis=1)
        bias += optimism(counts, sizes)
    n = len(text)
    left = np.maximum(n - np.bincount(text, minlength=len(lost)), 1)
    return Offset(right / n, (right - lost) / left - right / n, bias / n)


def optimism(counts: Floats, sizes: Codes) -> float:
    """How many answers the most common key gains by being picked on the texts that score it.

    This is the bootstrap's estimate over texts, with the totals drawn from their normal limit.
    `counts` has a row for each text and a column for each key.
    """
    totals = counts.sum(axis=0)
    residuals = counts - np.outer(sizes, totals / sizes.sum())
    _, spreads, axes = np.linalg.svd(residuals, full_matrices=False)
    luck = normal_draws()[:, : len(totals)] @ (axes.T * spreads @ axes)
    winners = (totals + luck).argmax(axis=1)
    return float(luck[np.arange(len(luck)), winners].mean())


@cache
def normal_draws() -> Floats:
    """Seeded and mirrored, so that equal sides cancel exactly and a sure winner has no bias."""
    draws = np.random.default_rng(0).standard_normal((DRAWS, CONTENDERS))
    return np.vstack([draws, -draws])
