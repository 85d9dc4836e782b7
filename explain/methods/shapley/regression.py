"""Shapley values of a surrogate, corrected by those of its held-out residuals.

This is in the family of Regression MSR (Witter, Liu and Musco, 2025). Shapley values are linear, so
for any surrogate g those of the game v are those of g plus those of v - g. With n words,

    value_i(v - g) = sum over sizes s of n / (s (n - s)) * mean[(v - g)(S) * (kept_i(S) - s / n)],

the mean running over the coalitions S of size s. Every coalition thus informs every word, and a
good surrogate leaves little to estimate. Each fold is corrected with coalitions that its surrogate
never saw, so a poor surrogate costs accuracy, which the standard errors show, but adds no bias.
"""

from collections.abc import Iterator

import numpy as np

from explain.game import Scores, WordGame, blocks
from explain.methods.sampling import one_thread
from explain.methods.shapley.permutation import mean_gains
from explain.methods.shapley.strata import FOLDS, Strata, draw_strata
from explain.methods.shapley.surrogate import Surrogate

# Measured: 200 permutations of n words are matched by 42 n evaluations.
EVALUATIONS_A_WORD, TUNED_SAMPLES = 42, 200
# The surrogate is cheap, so its own sampling error can be made a small part of the whole.
SURROGATE_ORDERS_A_SAMPLE = 40
MAX_CELLS = 500_000_000


def evaluations_for(words: int, samples: int) -> int:
    share = samples / TUNED_SAMPLES
    # A surrogate learns less from few coalitions, so their number must fall more slowly.
    return round(EVALUATIONS_A_WORD * words * max(share, share**0.7))


def regression_shapley(game: WordGame, rng: np.random.Generator, samples: int) -> Scores:
    evaluations = evaluations_for(game.size, samples)
    if evaluations * game.size > MAX_CELLS:
        most = samples * MAX_CELLS // (evaluations * game.size)
        raise ValueError(f"samples: at most {most:,} for a text of {game.size:,} words")
    strata = draw_strata(rng, game.size, evaluations)
    values = game.values(strata.coalitions, rough=True)
    ends = game.without(range(game.size)), game.confidence
    orders = SURROGATE_ORDERS_A_SAMPLE * samples // FOLDS
    scores, variance = np.zeros((2, game.size))
    residuals, held_out = np.zeros((2, len(values)))
    with one_thread():
        for fold in range(FOLDS):
            unseen = strata.folds == fold
            surrogate = Surrogate(rng, strata, values, ends, rows=np.flatnonzero(~unseen))
            own_scores, own_variance = mean_gains(surrogate.path, rng, game.size, orders)
            scores += own_scores / FOLDS
            variance += own_variance / FOLDS**2
            errors = values - surrogate.predict(strata.coalitions)
            residuals += errors * strata.shares(fold) / FOLDS
            held_out[unseen] = errors[unseen]
        for rows, effects in _effects(strata):
            scores += residuals[rows] @ effects
            variance += (held_out[rows] ** 2 * strata.mean_variance[rows]) @ effects**2
    return Scores(scores, np.sqrt(variance))


def _effects(strata: Strata) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield the factor of each coalition's value in the formula above, for every word."""
    words = strata.coalitions.shape[1]
    for rows in blocks(len(strata.sizes)):
        sizes = strata.sizes[rows, None]
        yield rows, (strata.coalitions[rows] - sizes / words) * words / (sizes * (words - sizes))
