"""Shapley values: exact where that is about as cheap, and otherwise by one of two estimators."""

import numpy as np

from explain.game import Scores, WordGame
from explain.methods.shapley.exact import exact_shapley
from explain.methods.shapley.permutation import permutation_shapley
from explain.methods.shapley.regression import evaluations_for, regression_shapley

ESTIMATORS = ("regression", "permutation")


def shapley(game: WordGame, rng: np.random.Generator, samples: int, estimator: str) -> Scores:
    if estimator == "permutation":
        return permutation_shapley(game, rng, samples)
    evaluations = evaluations_for(game.size, samples)
    if 2**game.size <= 2 * evaluations:
        return exact_shapley(game)
    return regression_shapley(game, rng, samples)


def shapley_cost(words: int, samples: int, estimator: str) -> float:
    """A coalition keeps half of the words on average."""
    sampled = words * samples if estimator == "permutation" else evaluations_for(words, samples)
    return min(sampled, 2**words) / 2
