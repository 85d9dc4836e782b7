"""Accuracy net of the best constant answer, which is itself estimated from the texts drawn."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from analysis.inference.estimates import Offset, Sample, joined
from analysis.inference.jackknife import Codes, Floats

# Only a dataset's most common keys have any chance of being the best.
CONTENDERS = 20
DRAWS = 2000


def minus_baselines(samples: Sequence[Sample], key: Codes, dataset: Codes) -> Offset:
    """Return the term that makes a signed sum of accuracies net of each sample's baseline.

    `key` and `dataset` number those of every answer, sample after sample.
    """
    owner = np.repeat(np.arange(len(samples)), [len(sample.totals) for sample in samples])
    found = [baseline(key, dataset, joined(samples, "text"), owner == n) for n in np.unique(owner)]
    weights = np.array([-sample.sign for sample in samples])
    return Offset(*(weights @ np.array(part) for part in zip(*found, strict=True)))


def baseline(key: Codes, dataset: Codes, text: Codes, given: NDArray[np.bool_]) -> Offset:
    """Score each dataset's most common key on the `given` answers, and again without each text."""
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
    """Estimate the answers that the commonest key gains by being picked on the texts that score it.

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
    """Return seeded, mirrored draws: equal sides then cancel, and a sure winner has no bias."""
    draws = np.random.default_rng(0).standard_normal((DRAWS, CONTENDERS))
    return np.vstack([draws, -draws])
