"""Which coalitions have been measured, and the chance that each had."""

import numpy as np

from explain.methods.shapley.strata import Strata, worth


class Sample:
    """Grows by priority sampling from the strata's rows.

    Each row draws one ticket from 0 to 1, and is measured once its odds have risen above that. So
    its chance is known, however unequal the odds and however many the rounds.
    """

    def __init__(self, rng: np.random.Generator, strata: Strata) -> None:
        self._drawn_share = strata.drawn / strata.possible
        self._tickets = rng.random(len(strata.sizes))
        self._odds = np.zeros(len(strata.sizes))
        self._taken = np.zeros(len(strata.sizes), dtype=bool)
        self._worth = worth(strata.sizes, strata.coalitions.shape[1]) / strata.drawn

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self._taken)

    @property
    def chances(self) -> np.ndarray:
        """The chance that each of `rows` had, among all coalitions, of being measured."""
        return (self._odds * self._drawn_share)[self.rows]

    def grow(self, count: int, doubt: np.ndarray | float) -> np.ndarray:
        """Add so many rows, with odds in proportion to their worth and `doubt`, and return them."""
        weights = self._worth * doubt
        ranks = np.where(self._taken, np.inf, self._tickets / weights)
        # The first row left out sets the odds, so no taken row's chance rests on its own ticket.
        threshold = np.partition(ranks, count)[count] if count < len(ranks) else np.inf
        self._odds = np.clip(threshold * weights, self._odds, 1)
        self._taken |= ranks < threshold
        return np.flatnonzero(ranks < threshold)
