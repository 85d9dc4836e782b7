"""Shapley values: exact where that is about as cheap, and otherwise by one of two estimators."""

import numpy as np

from explain.game import Scores, WordGame
from explain.methods.shapley.exact import exact_shapley
from explain.methods.shapley.permutation import permutation_shapley
from explain.methods.shapley.regression import evaluations_for, regression_shapley

ESTIMATORS = ("regression", "permutation")
# Evaluations a word: what sampling takes on a usual review, and what exact values may take.
USUAL, EXACT_WITHIN = 40, 84


def shapley(game: WordGame, rng: np.random.Generator, samples: int, estimator: str) -> Scores:
    if estimator == "permutation":
        return permutation_shapley(game, rng, samples)
    if _is_exact(game.size, samples):
        return exact_shapley(game)
    return regression_shapley(game, rng, samples)


def shapley_cost(words: int, samples: int, estimator: str) -> float:
    """Estimate the cost in whole texts. A coalition keeps half of the words, or fewer."""
    if estimator == "permutation":
        return min(words * samples, 2**words) / 2
    if _is_exact(words, samples):
        return 2**words / 2
    return evaluations_for(words, samples, USUAL) * 0.35


def _is_exact(words: int, samples: int) -> bool:
    return 2**words <= evaluations_for(words, samples, EXACT_WITHIN)
