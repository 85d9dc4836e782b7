"""Shapley values from every coalition."""

from math import comb

import numpy as np

from explain.game import Scores, WordGame


def exact_shapley(game: WordGame) -> Scores:
    codes = np.arange(2**game.size)
    coalitions = np.column_stack([codes >> word & 1 == 1 for word in range(game.size)])
    values = game.values(coalitions)
    sizes = coalitions.sum(axis=1)
    weights = np.array([1 / (game.size * comb(game.size - 1, size)) for size in range(game.size)])
    scores = np.empty(game.size)
    for word in range(game.size):
        others = codes[~coalitions[:, word]]
        scores[word] = (weights[sizes[others]] * (values[others + 2**word] - values[others])).sum()
    return Scores(scores, np.zeros(game.size))
