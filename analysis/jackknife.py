"""Intervals for answers that share texts and share people: the two-way cluster jackknife.

Every statistic here is a function of column sums, so deleting a cluster is one subtraction and the
work is linear in the rows. NaN in the values marks a row that does not count.
"""

from collections.abc import Callable
from math import nan, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

Floats = NDArray[np.float64]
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


class Clusters(NamedTuple):
    """Each row's text and person, as numbers."""

    text: NDArray[np.int64]
    person: NDArray[np.int64]

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Clusters":
        return cls(rows["text"].to_numpy(), rows["person"].to_numpy())

    def where(self, chosen: NDArray[np.bool_]) -> "Clusters":
        return Clusters(pd.factorize(self.text[chosen])[0], pd.factorize(self.person[chosen])[0])

    @property
    def fewest(self) -> int:
        return min(len(pd.unique(self.text)), len(pd.unique(self.person)))


class Offset(NamedTuple):
    """A term that depends on the texts drawn, and not on who answered."""

    value: float
    by_text: Floats
    """Its change when each text is deleted."""
    bias: float


def variance(
    statistic: Statistic, terms: Floats, clusters: Clusters, by_text: Floats | float = 0
) -> float:
    """V = max(V_text + V_person − V_row, V_text, V_person), for `terms` with a row per sum."""
    total = terms.sum(axis=1, keepdims=True)
    texts, people = (summed(terms, codes) for codes in clusters)
    return two_way(
        delete_one(statistic, total, texts, by_text),
        delete_one(statistic, total, people),
        delete_one(statistic, total, terms),
    )


def summed(terms: Floats, codes: NDArray[np.int64]) -> Floats:
    return np.array([np.bincount(codes, term) for term in terms], float)


def delete_one(
    statistic: Statistic, total: Floats, lost: Floats, offset: Floats | float = 0
) -> float:
    """The jackknife's variance, where `lost` has a column of sums for each cluster."""
    shifts = statistic(total - lost) - statistic(total) + offset
    return float((len(shifts) - 1) * np.mean(shifts**2))


def two_way(text: float, person: float, row: float) -> float:
    return float(np.max([text + person - row, text, person]))


def critical(clusters: int) -> float:
    return float(stdtrit(clusters - 1, 1 - ALPHA / 2))


def t_interval(statistic: Statistic, terms: Floats, clusters: Clusters) -> Estimate:
    v = variance(statistic, terms, clusters) if clusters.fewest >= 2 else nan
    return around(float(statistic(terms.sum(axis=1))), v, clusters)


def around(value: float, v: float, clusters: Clusters, bias: float = 0) -> Estimate:
    return t_test(value, v, clusters.fewest, bias)


def t_test(value: float, v: float, clusters: int, bias: float = 0) -> Estimate:
    """An interval and a test that hold both with and without the correction for `bias`.

    An estimate of bias is noisy, so an interval that merely moved by it would cover too seldom.
    """
    if not ZERO < v < np.inf:
        return Estimate(value)
    least, most = sorted([value, value - bias])
    margin = critical(clusters) * sqrt(v)
    p = 2 * stdtr(clusters - 1, -max(least, -most, 0) / sqrt(v))
    return Estimate(value, least - margin, most + margin, float(p))


def ratio(sums: Floats) -> Floats:
    return sums[0] / sums[1]


def mean(values: ArrayLike, clusters: Clusters, bounds: tuple[float, float]) -> Estimate:
    x = np.asarray(values, float)
    given = ~np.isnan(x)
    if not given.any():
        return Estimate(nan)
    terms = np.array([x[given], np.ones(given.sum())])
    return clipped(t_interval(ratio, terms, clusters.where(given)), *bounds)


def share(values: ArrayLike, clusters: Clusters, weights: ArrayLike = 1.0) -> Estimate:
    """Wilson's interval at the effective sample size."""
    x = np.asarray(values, float)
    given = ~np.isnan(x)
    if not given.any():
        return Estimate(nan)
    w = np.broadcast_to(np.asarray(weights, float), x.shape)[given]
    terms, clusters = np.array([x[given] * w, w]), clusters.where(given)
    p = float(ratio(terms.sum(axis=1)))
    if clusters.fewest < 2:
        return Estimate(p)
    v = variance(ratio, terms, clusters)
    n = min(len(w), p * (1 - p) / v) if v > ZERO else min(clusters.text.max() + 1, w.sum())
    return wilson(p, n, clusters.fewest)


def wilson(p: float, n: float, clusters: int) -> Estimate:
    k = critical(clusters) ** 2 / n
    centre, margin = (p + k / 2) / (1 + k), sqrt(k * p * (1 - p) + k * k / 4) / (1 + k)
    return clipped(Estimate(p, min(p, centre - margin), max(p, centre + margin)), 0, 1)


def difference(
    first: ArrayLike, second: ArrayLike, clusters: Clusters, offset: Offset | None = None
) -> Estimate:
    """The mean of `first` minus that of `second`. A row may count in either or in both."""
    offset = offset or Offset(0, np.zeros(clusters.text.max() + 1), 0)
    x = np.array([first, second], float)
    value = float(np.nanmean(x[0]) - np.nanmean(x[1]) + offset.value)
    given = ~np.isnan(x)
    if min(clusters.where(side).fewest for side in given) < 2:
        return Estimate(value)
    used = given.any(axis=0)
    terms = np.vstack([np.nan_to_num(x), given])[:, used]
    by_text, clusters = offset.by_text[pd.unique(clusters.text[used])], clusters.where(used)
    v = variance(lambda s: s[0] / s[2] - s[1] / s[3], terms, clusters, by_text)
    return around(value, v, clusters, offset.bias)


def correlation(first: ArrayLike, second: ArrayLike, clusters: Clusters) -> Estimate:
    x, y = np.array([first, second], float)
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return Estimate(nan)
    x, y = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()

    def pearson(sums: Floats) -> Floats:
        mx, my, xx, yy, xy = sums[1:] / sums[0]
        spread = (xx - mx**2) * (yy - my**2)
        return (xy - mx * my) / np.sqrt(np.where(spread > 1e-12, spread, nan))

    terms = np.array([np.ones_like(x), x, y, x * x, y * y, x * y])
    return clipped(t_interval(pearson, terms, clusters.where(np.ones(len(x), bool))), -1, 1)


def clipped(estimate: Estimate, least: float, most: float) -> Estimate:
    low, high = np.clip([estimate.low, estimate.high], least, most).tolist()
    return estimate._replace(low=low, high=high)
