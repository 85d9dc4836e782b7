"""Estimates of any signed sum of pooled means: a level, a gain, or a difference of either."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from analysis.inference import jackknife
from analysis.inference.jackknife import FEW_CLUSTERS, ZERO, Codes, Estimate, Floats

#: Up to a difference of two gains, the sums are added in the order that keeps every digit of a
#: published p. That takes time and memory in proportion to the samples times the answers.
MOST_SAMPLES_AS_TERMS = 4
#: More than there are people. It is odd, since pandas hashes multiples of a power of 2 poorly.
ROW_STRIDE = 2_654_435_761


@dataclass(frozen=True)
class Sample:
    """The answers behind one pooled mean, which is the sum of `totals` over that of `counts`."""

    totals: Floats
    counts: Floats
    person: Codes
    text: Codes | None
    """None for a question that is not about a text."""
    place: Codes
    """Each answer's index in the table of answers, to look up any other column."""
    sign: float = 1
    """The mean's weight in a signed sum."""
    in_pairs: bool = False
    """Whether each answer sums over pairs of people, so that every pair is in two answers."""
    trial: Codes | None = None
    """The jackknife's rows. Without them, one person's answers on one text are one row."""
    _memo: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, values: ArrayLike, rows: pd.DataFrame, has_text: bool = True) -> "Sample":
        """Make the sample with one value for each of `rows`, which have `person` and `text`."""
        totals, person = np.asarray(values, float), rows["person"].to_numpy()
        text = rows["text"].to_numpy() if has_text else None
        return cls(totals, np.ones(len(totals)), person, text, rows.index.to_numpy())

    def __neg__(self) -> "Sample":
        return self.times(-1)

    def times(self, weight: float) -> "Sample":
        """Return the sample with its sign multiplied. The two share `shifts` and `fewest`."""
        twin = copy(self)
        object.__setattr__(twin, "sign", weight * self.sign)
        return twin

    @property
    def fewest(self) -> int:
        """The number of people, or of texts if that is smaller."""
        if "fewest" not in self._memo:
            self._memo["fewest"] = fewest([self])
        return int(self._memo["fewest"])

    @property
    def shifts(self) -> list[tuple[Codes, Floats]]:
        """The people, then any texts and rows, each with how far deleting one moves the mean."""
        if "shifts" not in self._memo:
            # Deleting a person also takes their pairs out of their partners' answers.
            ways = [(self.person, times := 2 if self.in_pairs else 1)]
            if self.text is not None:
                row = self.text.astype(np.int64) * ROW_STRIDE + self.person
                ways += [(self.text, 1), (row if self.trial is None else self.trial, times)]
            self._memo["shifts"] = [self._moved(*way) for way in ways]
        return list(self._memo["shifts"])

    def _moved(self, codes: Codes, times: int) -> tuple[Codes, Floats]:
        places, clusters = pd.factorize(codes)
        total, n = (v.sum() - times * np.bincount(places, v) for v in (self.totals, self.counts))
        return clusters, total / n - self.mean

    def where(self, chosen: NDArray[np.bool_]) -> "Sample":
        """Return the sample of only the chosen answers."""
        arrays = {k: v[chosen] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]

    @property
    def mean(self) -> float:
        return float(self.totals.sum() / self.counts.sum())


class Offset(NamedTuple):
    """A term of an estimate that depends on the texts drawn, and not on who answered."""

    value: float
    by_text: Floats
    """Its change when each text is deleted."""
    bias: float


def joined(samples: Sequence[Sample], name: str) -> Codes:
    return np.concatenate([getattr(sample, name) for sample in samples])


def sizes(samples: Sequence[Sample]) -> tuple[int, int | None]:
    """Count the people and the texts behind the samples together."""
    texts = None if samples[0].text is None else distinct(joined(samples, "text"))
    return distinct(joined(samples, "person")), texts


def distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def fewest(samples: Sequence[Sample]) -> int:
    return min(size for size in sizes(samples) if size is not None)


def testable(sample: Sample) -> bool:
    """Return whether something is left of a sample when any one person or text is deleted."""
    if sample.fewest < 2:
        return False
    return not sample.in_pairs or bool(
        2 * np.bincount(sample.person, sample.counts).max() < sample.counts.sum()
    )


def variance(samples: Sequence[Sample], offset: Offset | None = None, quick: bool = False) -> float:
    """Return the jackknife's variance of the samples' signed sum.

    `quick` is for a sample that is in many sums, and may change the last digits.
    """
    if quick or len(samples) > MOST_SAMPLES_AS_TERMS:
        return variance_from_shifts(samples, offset)
    signs, person = np.array([sample.sign for sample in samples]), joined(samples, "person")

    def statistic(sums: Floats) -> Floats:
        return signs @ (sums[::2] / sums[1::2])

    terms, start = np.zeros((2 * len(samples), len(person))), 0
    for place, sample in enumerate(samples):
        end = start + len(sample.person)
        terms[2 * place : 2 * place + 2, start:end] = sample.totals, sample.counts
        start = end
    if samples[0].text is None:
        return jackknife.variance(statistic, terms, (person,))
    text = joined(samples, "text")
    if samples[0].trial is None:
        row, order = text * (person.max() + 1) + person, np.arange(len(text))
    else:
        # Summing in the trials' order keeps every digit of a published p.
        row = joined(samples, "trial")
        order = np.argsort(row, kind="stable")
    return jackknife.variance(
        statistic,
        terms.take(order, axis=1),
        (person[order], text[order], row[order]),
        by_text=offset.by_text[pd.unique(text[order])] if offset else 0,
        in_pairs=samples[0].in_pairs,
    )


def variance_from_shifts(samples: Sequence[Sample], offset: Offset | None) -> float:
    """Return what `variance` does. Deleting a cluster moves only the means that it is in."""

    def one_way(way: int, added: Floats | None = None) -> float:
        parts = [sample.shifts[way] for sample in samples]
        places, clusters = pd.factorize(np.concatenate([codes for codes, _ in parts]))
        moved = [sample.sign * part[1] for sample, part in zip(samples, parts, strict=True)]
        shifts = np.bincount(places, np.concatenate(moved)).astype(float)
        return jackknife.of_shifts(shifts if added is None else shifts + added[clusters])

    if samples[0].text is None:
        return one_way(0)
    return jackknife.two_way(one_way(1, offset.by_text if offset else None), one_way(0), one_way(2))


def signed_sum(
    samples: Sequence[Sample],
    bounds: tuple[float, float],
    offset: Offset | None = None,
    *,
    pools_clusters: bool = False,
    quick: bool = False,
) -> Estimate:
    """Estimate the signed sum of the samples' means, plus any `offset`, and test it against 0.

    The t interval is kept within `bounds`. A small sample supplies most of the variance, so it sets
    the degrees of freedom, unless `pools_clusters` has them counted over all the samples.
    """
    value = sum(sample.sign * sample.mean for sample in samples) + (offset.value if offset else 0)
    if not all(map(testable, samples)):
        return Estimate(value)
    clusters = clusters_behind(samples, pools_clusters)
    v, bias = variance(samples, offset, quick), offset.bias if offset else 0
    # A difference net of baselines can pass the bounds of a raw one.
    least, most = (min(bounds[0], -abs(value)), max(bounds[1], abs(value))) if offset else bounds
    return jackknife.clipped(jackknife.t_test(value, v, clusters, bias), least, most)


def clusters_behind(samples: Sequence[Sample], pools_clusters: bool = False) -> int:
    smallest = min(sample.fewest for sample in samples)
    return fewest(samples) if pools_clusters or smallest >= FEW_CLUSTERS else smallest


def equivalence(samples: Sequence[Sample], margin: float) -> float:
    """Return the p of two one-sided tests that the signed sum is within `margin` of 0."""
    if not all(map(testable, samples)):
        return nan
    value = sum(sample.sign * sample.mean for sample in samples)
    return jackknife.two_one_sided(value, variance(samples), clusters_behind(samples), margin)


def share(sample: Sample) -> Estimate:
    """Estimate a share, with Wilson's interval at the effective sample size."""
    p = sample.mean
    if not testable(sample):
        return Estimate(p)
    v, (people, texts) = variance([sample]), sizes([sample])
    if v > ZERO:
        return jackknife.wilson(p, min(len(sample.totals), p * (1 - p) / v), fewest([sample]))
    return jackknife.wilson(p, min(texts or people, sample.counts.sum()), fewest([sample]))


def correlation(first: Sample, second: Sample) -> Estimate:
    """Estimate Pearson's correlation between two values of the same answers on texts."""
    x, y = first.totals, second.totals
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return Estimate(nan)
    x, y = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()

    def pearson(sums: Floats) -> Floats:
        mx, my, xx, yy, xy = sums[1:] / sums[0]
        spread = (xx - mx**2) * (yy - my**2)
        return (xy - mx * my) / np.sqrt(np.where(spread > 1e-12, spread, nan))

    terms = np.array([np.ones_like(x), x, y, x * x, y * y, x * y])
    clusters = first.person, joined([first], "text"), first.place
    v = jackknife.variance(pearson, terms, clusters) if testable(first) else nan
    estimate = jackknife.t_test(float(pearson(terms.sum(axis=1))), v, fewest([first]))
    return jackknife.clipped(estimate, -1, 1)
