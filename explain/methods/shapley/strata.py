"""Which coalitions to measure: so many of each size, without repeats, dealt into folds."""

from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from explain.methods.sampling import draw_coalitions

FOLDS = 5
EVERY_FOLD_SEES = -1
# More coalitions than this are as good as infinitely many, and would overflow a float.
COUNTLESS = 10**15


@dataclass(frozen=True)
class Strata:
    """A row a coalition, with how many of its size were `drawn` and how many are `possible`."""

    coalitions: np.ndarray
    sizes: np.ndarray
    folds: np.ndarray
    drawn: np.ndarray
    possible: np.ndarray

    def shares(self, fold: int) -> np.ndarray:
        """Weigh the rows so that each size's sum estimates its mean without bias.

        What a surrogate was fitted to stands for itself alone, and the fold for all the rest.
        """
        unseen = self.drawn / FOLDS
        rest = (self.possible - self.drawn + unseen) / unseen
        return np.where(self.folds == fold, rest, 1) / self.possible

    @property
    def mean_variance(self) -> np.ndarray:
        """What a row's square adds to the variance of its size's mean."""
        return (1 - self.drawn / self.possible) / self.drawn**2


def draw_strata(rng: np.random.Generator, words: int, evaluations: int) -> Strata:
    sizes = range(1, words)
    possible = np.array([min(comb(words, size), COUNTLESS) for size in sizes])
    drawn = _allocate(words, possible, evaluations)
    coalitions = np.concatenate(
        [_distinct(rng, words, *stratum) for stratum in zip(sizes, drawn, possible, strict=True)]
    )
    drawn, possible = np.repeat(drawn, drawn), np.repeat(possible, drawn)
    folds = np.where(drawn == possible, EVERY_FOLD_SEES, np.arange(len(drawn)) % FOLDS)
    return Strata(coalitions, coalitions.sum(axis=1), folds, drawn, possible)


def _allocate(words: int, possible: np.ndarray, evaluations: int) -> np.ndarray:
    """Share the evaluations among the sizes for the least variance a token (Neyman's rule).

    Size s weighs 1 / (s (n - s)) in the variance and costs about s + 2 tokens. The exponent of
    n - s is under a half because residuals shrink as a text nears its whole.
    """
    sizes = np.arange(1, words)
    worth = (sizes * (sizes + 2)) ** -0.5 * (words - sizes) ** -0.35
    whole = np.zeros(len(sizes), dtype=bool)
    while True:
        wanted = worth * (evaluations - possible[whole].sum()) / worth[~whole].sum()
        if not (exhausted := ~whole & (wanted >= possible)).any():
            break
        whole |= exhausted
    in_folds = FOLDS * np.maximum(np.round(wanted / FOLDS), 1).astype(int)
    return np.where(whole, possible, np.minimum(in_folds, possible))


def _distinct(
    rng: np.random.Generator, words: int, size: int, count: int, possible: int
) -> np.ndarray:
    """Draw coalitions of one size without replacement, in random order."""
    if possible <= 2 * count:
        members = rng.permutation(list(combinations(range(words), size)))[:count]
        coalitions = np.zeros((count, words), dtype=bool)
        np.put_along_axis(coalitions, members, True, axis=1)
        return coalitions
    found: dict[bytes, np.ndarray] = {}
    while missing := count - len(found):
        for row in draw_coalitions(rng, np.full(missing, size), words):
            found[row.tobytes()] = row
    return np.array(list(found.values()))
