"""Shapley values: exact where that is cheaper, and otherwise by one of two estimators."""

import numpy as np

from explain.game import Scores, WordGame
from explain.methods.shapley.exact import exact_shapley
from explain.methods.shapley.permutation import permutation_shapley

ESTIMATORS = ("regression", "permutation")


def shapley(game: WordGame, rng: np.random.Generator, samples: int, estimator: str) -> Scores:
    if estimator == "regression" and game.size < 9:
        return exact_shapley(game)
    return permutation_shapley(game, rng, samples)
