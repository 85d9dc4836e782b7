"""The coalitions that may be measured: so many of each size, without repeats."""

from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from explain.methods.sampling import draw_coalitions

# More coalitions than this are as good as infinitely many, and would overflow a float.
COUNTLESS = 10**15


@dataclass(frozen=True)
class Strata:
    """A row a coalition, with how many of its size were `drawn` and how many are `possible`."""

    coalitions: np.ndarray
    sizes: np.ndarray
    drawn: np.ndarray
    possible: np.ndarray


def worth(sizes: np.ndarray, words: int) -> np.ndarray:
    """How often to measure each size, for the least variance a token (Neyman's rule).

    Size s weighs 1 / (s (n - s)) in the variance and costs about s + 2 tokens. The residuals'
    spread is measured: it falls slowly with the size, and fast as a text nears its whole.
    """
    spread = sizes**-0.15 * (words - sizes) ** 0.25
    return spread / np.sqrt(sizes * (words - sizes) * (sizes + 2.0))


def draw_strata(rng: np.random.Generator, words: int, count: int) -> Strata:
    sizes = range(1, words)
    possible = np.array([min(comb(words, size), COUNTLESS) for size in sizes])
    drawn = _allocate(words, possible, count)
    coalitions = np.concatenate(
        [_distinct(rng, words, *stratum) for stratum in zip(sizes, drawn, possible, strict=True)]
    )
    return Strata(coalitions, *(np.repeat(each, drawn) for each in (sizes, drawn, possible)))


def _allocate(words: int, possible: np.ndarray, count: int) -> np.ndarray:
    """Share the count by worth. What a size has no room for goes to the others."""
    shares = worth(np.arange(1, words), words)
    whole = np.zeros(len(shares), dtype=bool)
    while not whole.all():
        wanted = shares * (count - possible[whole].sum()) / shares[~whole].sum()
        if not (exhausted := ~whole & (wanted >= possible)).any():
            break
        whole |= exhausted
    return np.where(whole, possible, np.ceil(wanted).astype(int))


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
