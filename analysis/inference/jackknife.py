"""Intervals for answers that share texts and share people: the two-way cluster jackknife.

Every statistic here is a function of column sums, so deleting a cluster is one subtraction and the
work is linear in the rows.
"""

from collections.abc import Callable
from math import nan, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
Statistic = Callable[[Floats], Floats]
ALPHA = 0.05
FEW_CLUSTERS = 15
# Below this, a variance is rounding error.
ZERO = 1e-18


class Estimate(NamedTuple):
    """A value with its 95% interval and its test against 0; NaN where there is none."""

    value: float
    low: float = nan
    high: float = nan
    p: float = nan


def variance(
    statistic: Statistic,
    terms: Floats,
    clusters: tuple[Codes, ...],
    *,
    by_text: Floats | float = 0,
    in_pairs: bool = False,
) -> float:
    """Return V = max(V_text + V_person − V_row, V_text, V_person), or V_person without texts.

    `terms` has a row for each sum and a column for each answer. `clusters` numbers each answer's
    person, and then any text and row. `by_text` is added to the statistic as each text is deleted.
    `in_pairs` says that each answer sums over pairs of people.
    """
    total = terms.sum(axis=1, keepdims=True)
    # Deleting a person also takes their pairs out of their partners' answers.
    lost = terms * (2 if in_pairs else 1)
    person = delete_one(statistic, total, summed(lost, clusters[0]))
    if len(clusters) == 1:
        return person
    text = delete_one(statistic, total, summed(terms, clusters[1]), by_text)
    row = delete_one(statistic, total, summed(lost, clusters[2]))
    return two_way(text, person, row)


def two_way(text: float, person: float, row: float) -> float:
    return float(np.max([text + person - row, text, person]))


def summed(terms: Floats, codes: Codes) -> Floats:
    """Sum the terms of each cluster, with the clusters in order of first appearance."""
    places = pd.factorize(codes)[0]
    return np.array([np.bincount(places, term) for term in terms], float)


def delete_one(
    statistic: Statistic, total: Floats, lost: Floats, offset: Floats | float = 0
) -> float:
    """Return the one-way jackknife's variance. `lost` has a column of sums for each cluster."""
    return of_shifts(statistic(total - lost) - statistic(total) + offset)


def of_shifts(shifts: Floats) -> float:
    """Return the one-way variance, from how far deleting each cluster moves the statistic."""
    return float((len(shifts) - 1) * np.mean(shifts**2))


def critical(clusters: int) -> float:
    return float(stdtrit(clusters - 1, 1 - ALPHA / 2))


def t_test(value: float, v: float, clusters: int, bias: float = 0) -> Estimate:
    """Return an interval and a test that hold both with and without the correction for `bias`.

    An estimate of bias is noisy, so an interval that merely moved by it would cover too seldom.
    """
    if not ZERO < v < np.inf:
        return Estimate(value)
    least, most = sorted([value, value - bias])
    margin = critical(clusters) * sqrt(v)
    p = 2 * stdtr(clusters - 1, -max(least, -most, 0) / sqrt(v))
    return Estimate(value, least - margin, most + margin, float(p))


def two_one_sided(value: float, v: float, clusters: int, margin: float) -> float:
    """Return the larger p of the tests that the true value is above −`margin`, and below it."""
    return float(stdtr(clusters - 1, (abs(value) - margin) / sqrt(v))) if ZERO < v < np.inf else nan


def wilson(p: float, n: float, clusters: int) -> Estimate:
    k = critical(clusters) ** 2 / n
    centre, margin = (p + k / 2) / (1 + k), sqrt(k * p * (1 - p) + k * k / 4) / (1 + k)
    return clipped(Estimate(p, min(p, centre - margin), max(p, centre + margin)), 0, 1)


def clipped(estimate: Estimate, least: float, most: float) -> Estimate:
    low, high = np.clip([estimate.low, estimate.high], least, most).tolist()
    return estimate._replace(low=low, high=high)
