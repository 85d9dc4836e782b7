"""Shapley values of a surrogate, corrected by those of its residuals.

This is in the family of Regression MSR (Witter, Liu and Musco, 2025). Shapley values are linear, so
for any surrogate g those of the game v are those of g plus those of v - g. With n words,

    value_i(v - g) = sum over sizes s of n / (s (n - s)) * mean[(v - g)(S) * (kept_i(S) - s / n)],

the mean running over the coalitions S of size s. Every coalition thus informs every word, and a
good surrogate leaves little to estimate. g is the mean of five surrogates, each blind to one fold
of the coalitions. Their errors on those give the standard errors, so a poor fit shows in them.

Coalitions are measured in rounds, mostly where the surrogate is in doubt, and each counts by the
inverse of its chance. The rounds end once the variance is no more than the permutations' would be.
"""

from functools import partial

import numpy as np

from explain.game import Scores, WordGame, blocks
from explain.methods.sampling import one_thread
from explain.methods.shapley.permutation import mean_gains
from explain.methods.shapley.sample import Sample
from explain.methods.shapley.strata import draw_strata
from explain.methods.shapley.surrogate import Surrogates

FOLDS = 5
# Evaluations a word at 200 samples: in the first round, enough for most texts, and the most.
FIRST_ROUND, ENOUGH, MOST_DRAWN, TUNED_SAMPLES = 8, 42, 160, 200
# With fewer, the first standard errors would be too unsure to stop on.
FEWEST_WORDS, FEWEST_EVALUATIONS = 25, 60
LEAST_GROWTH, MOST_GROWTH = 1.12, 2
# Measured: the residuals behave like interactions of about three words.
RESIDUAL_ORDER = 3
# Doubt is at most 1/4. This keeps a sure surrogate from hiding the coalitions where it is wrong.
LEAST_DOUBT = 0.04
# The surrogate is cheap, so its own sampling error can be made a small part of the whole.
SURROGATE_ORDERS_A_SAMPLE, ORDERS_FOR_THE_PROMISE = 40, 100
MAX_CELLS = 500_000_000


def evaluations_for(words: int, samples: int, a_word: int) -> int:
    share = samples / TUNED_SAMPLES
    # A surrogate learns less from few coalitions, so their number must fall more slowly.
    return round(a_word * words * max(share, share**0.7))


def regression_shapley(game: WordGame, rng: np.random.Generator, samples: int) -> Scores:
    words = game.size
    if (cells := evaluations_for(words, samples, ENOUGH) * words) > MAX_CELLS:
        most = samples * MAX_CELLS // cells
        raise ValueError(f"samples: at most {most:,} for a text of {words:,} words")
    first = _first_round(words, samples)
    drawn = max(min(evaluations_for(words, samples, MOST_DRAWN), MAX_CELLS // words), 2 * first)
    estimate = _Estimate(game, rng, drawn)
    estimate.measure(first, doubt=1.0)
    rounding, promise = estimate.rounding_variance(), estimate.gain_variance() / samples
    if rounding > promise / 2:
        # No number of rough evaluations would keep the promise cheaply.
        estimate.measure_in_fp32()
        rounding = 0
    while True:
        room = max(promise * (1 - 1 / SURROGATE_ORDERS_A_SAMPLE) - rounding, promise / 4)
        if estimate.variance <= room or estimate.is_exhausted:
            break
        # The variance falls faster than the count rises, since the surrogates improve too.
        growth = np.clip(np.sqrt(estimate.variance / room), LEAST_GROWTH, MOST_GROWTH)
        estimate.measure(round(estimate.count * (growth - 1)), estimate.doubt())
        promise = estimate.gain_variance() / samples
    scores, variance = estimate.scores(SURROGATE_ORDERS_A_SAMPLE * samples)
    facts = {
        "evaluations": estimate.count,
        "promised_error": float(np.sqrt(promise)),
        "rounding_error": float(np.sqrt(rounding)),
    }
    return Scores(scores, np.sqrt(variance + rounding), facts)


def _first_round(words: int, samples: int) -> int:
    """Enough for a surrogate to judge the error, unless fewer would do without any judging."""
    judged = FIRST_ROUND * max(words, FEWEST_WORDS) * max(samples / TUNED_SAMPLES, 1)
    return max(min(round(judged), evaluations_for(words, samples, ENOUGH)), FEWEST_EVALUATIONS)


class _Estimate:
    """The coalitions measured so far, and the surrogates that are fitted to them."""

    def __init__(self, game: WordGame, rng: np.random.Generator, drawn: int) -> None:
        self._game, self._rng, self._rough = game, rng, True
        self._strata = draw_strata(rng, game.size, drawn)
        self._sample = Sample(rng, self._strata)
        self._values = np.zeros(len(self._strata.sizes))
        self._folds = np.arange(len(self._values)) % FOLDS
        ends = game.without(range(game.size)), game.confidence
        self._surrogates = Surrogates(rng, FOLDS, game.size, ends)

    @property
    def count(self) -> int:
        return len(self._sample.rows)

    @property
    def is_exhausted(self) -> bool:
        return self.count == len(self._values)

    @property
    def variance(self) -> float:
        """That of the residuals' Shapley values, as a mean over the words."""
        return float((self._row_variances * self._leverage).sum())

    def measure(self, count: int, doubt: np.ndarray | float) -> None:
        new = self._sample.grow(count, doubt)
        self._values[new] = self._game.values(self._strata.coalitions[new], rough=self._rough)
        self._fit()

    def measure_in_fp32(self) -> None:
        self._rough = False
        self._values[self._sample.rows] = self._game.values(self._coalitions)
        self._fit()

    def rounding_variance(self) -> float:
        return self._game.rounding_variance(self._coalitions, self._values[self._sample.rows])

    @one_thread()
    def doubt(self) -> np.ndarray:
        """Rate how unsure the surrogates are of each coalition: most at middling confidence."""
        predicted = self._surrogates.predict(self._strata.coalitions)
        level = self._surrogates.scaled(np.choose(self._folds, predicted)).clip(0, 1)
        return level * (1 - level) + LEAST_DOUBT

    def gain_variance(self) -> float:
        """The variance of a word's gain in one permutation, as a mean over the words."""
        own = self._surrogate_scores(FOLDS * ORDERS_FOR_THE_PROMISE)[1].mean()
        # An interaction of k words varies the gains k times as much as it does these values.
        missed = RESIDUAL_ORDER * (self._held_out**2 * self._shares * self._leverage).sum()
        return float(own * FOLDS * ORDERS_FOR_THE_PROMISE + missed)

    @one_thread()
    def scores(self, orders: int) -> tuple[np.ndarray, np.ndarray]:
        """Each word's Shapley value, and its variance."""
        scores, variance = self._surrogate_scores(orders)
        words = self._game.size
        for rows in blocks(self.count):
            kept = self._coalitions[rows]
            effects = (kept - kept.mean(axis=1, keepdims=True)) * words * self._leverage[rows, None]
            scores += (self._residuals[rows] * self._shares[rows]) @ effects
            variance += self._row_variances[rows] @ effects**2
        return scores, variance

    @one_thread()
    def _fit(self) -> None:
        rows, chances = self._sample.rows, self._sample.chances
        values, sizes, folds = self._values[rows], self._strata.sizes[rows], self._folds[rows]
        self._coalitions = self._strata.coalitions[rows]
        # A row's share in the mean of its size, and the mean square of its factor in the formula.
        self._shares = 1 / (chances * self._strata.possible[rows])
        self._leverage = 1 / (sizes * (self._game.size - sizes))
        # A power of 1 would minimise the variance, but let a few rows rule the fit.
        importance = (self._shares**2 * self._leverage) ** 0.6
        seen = (folds != np.arange(FOLDS)[:, None]) | (chances == 1)
        self._surrogates.fit(self._coalitions, values, seen * importance / importance.mean())
        errors = values - self._surrogates.predict(self._coalitions)
        # Correcting with the held-out errors would leave no bias, but a fifth more squared error.
        self._residuals, self._held_out = errors.mean(axis=0), np.choose(folds, errors)
        self._row_variances = (1 - chances) * (self._held_out * self._shares) ** 2

    def _surrogate_scores(self, orders: int) -> tuple[np.ndarray, np.ndarray]:
        paths = (partial(self._surrogates.path, fold) for fold in range(FOLDS))
        each = [mean_gains(path, self._rng, self._game.size, orders // FOLDS) for path in paths]
        scores, variance = np.mean(each, axis=0)
        return scores, variance / FOLDS
