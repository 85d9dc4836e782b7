"""The jackknife for any signed sum of pooled means: a level, a gain, or a difference of either."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis import jackknife
from analysis.baseline import Codes
from analysis.jackknife import FEW_CLUSTERS, ZERO, Estimate, Floats, delete_one, summed


@dataclass(frozen=True)
class Sample:
    """The answers behind one pooled mean, which is the sum of `totals` over that of `counts`."""

    totals: Floats
    counts: Floats
    person: Codes
    text: Codes | None
    """None for a question that is not about a text."""
    sign: int = 1
    in_pairs: bool = False
    """Whether each row sums over pairs of people, so that every pair is in two rows."""

    @classmethod
    def of(cls, values: ArrayLike, rows: pd.DataFrame, has_text: bool = True) -> "Sample":
        totals = np.asarray(values, float)
        text = rows["text"].to_numpy() if has_text else None
        return cls(totals, np.ones(len(totals)), rows["person"].to_numpy(), text)

    def __neg__(self) -> "Sample":
        return replace(self, sign=-self.sign)

    @property
    def mean(self) -> float:
        return float(self.totals.sum() / self.counts.sum())


def sizes(samples: Sequence[Sample]) -> tuple[int, int | None]:
    """How many people and how many texts are behind the samples together."""
    people = len(pd.unique(np.concatenate([sample.person for sample in samples])))
    texts = [sample.text for sample in samples if sample.text is not None]
    return people, len(pd.unique(np.concatenate(texts))) if texts else None


def fewest(samples: Sequence[Sample]) -> int:
    return min(size for size in sizes(samples) if size is not None)


def testable(sample: Sample) -> bool:
    """Whether something is left of it when any one person or text is deleted."""
    if fewest([sample]) < 2:
        return False
    return not sample.in_pairs or bool(
        2 * np.bincount(sample.person, sample.counts).max() < sample.counts.sum()
    )


def variance(samples: Sequence[Sample]) -> float:
    signs = np.array([sample.sign for sample in samples])

    def statistic(sums: Floats) -> Floats:
        return signs @ (sums[::2] / sums[1::2])

    person = pd.factorize(np.concatenate([sample.person for sample in samples]))[0]
    terms, start = np.zeros((2 * len(samples), len(person))), 0
    for place, sample in enumerate(samples):
        end = start + len(sample.person)
        terms[2 * place : 2 * place + 2, start:end] = sample.totals, sample.counts
        start = end
    total = terms.sum(axis=1, keepdims=True)
    # Deleting a person also takes their pairs out of their partners' rows.
    lost = terms * (2 if samples[0].in_pairs else 1)
    by_person = delete_one(statistic, total, summed(lost, person))
    texts = [sample.text for sample in samples if sample.text is not None]
    if len(texts) < len(samples):
        return by_person
    text = pd.factorize(np.concatenate(texts))[0]
    # One person's answers on one text, before and after, are a single row of the two-way layout.
    both = pd.factorize(text * len(person) + person)[0]
    return jackknife.two_way(
        delete_one(statistic, total, summed(terms, text)),
        by_person,
        delete_one(statistic, total, summed(lost, both)),
    )


def signed_sum(samples: Sequence[Sample], bounds: tuple[float, float]) -> Estimate:
    """With a t interval, kept within what is possible, and a test against 0."""
    value = sum(sample.sign * sample.mean for sample in samples)
    if not all(map(testable, samples)):
        return Estimate(value)
    # A small side supplies most of the variance, and only its own few degrees of freedom.
    smallest = min(fewest([sample]) for sample in samples)
    clusters = smallest if smallest < FEW_CLUSTERS else fewest(samples)
    return jackknife.clipped(jackknife.t_test(value, variance(samples), clusters), *bounds)


def share(sample: Sample) -> Estimate:
    """Wilson's interval at the effective sample size."""
    p = sample.mean
    if not testable(sample):
        return Estimate(p)
    v, (people, texts) = variance([sample]), sizes([sample])
    n = min(len(sample.totals), p * (1 - p) / v) if v > ZERO else texts or people
    return jackknife.wilson(p, n, fewest([sample]))
