"""The paper's estimator: each word's mean gain over random orders of arrival."""

from collections.abc import Callable

import numpy as np

from explain.game import Scores, WordGame

ORDERS_AT_ONCE = 200


def permutation_shapley(game: WordGame, rng: np.random.Generator, samples: int) -> Scores:
    empty = game.without(range(game.size))
    rounding: list[float] = []

    def path(turns: np.ndarray) -> np.ndarray:
        prefixes = (turns[:, None, :] < np.arange(1, game.size + 1)[:, None]).reshape(-1, game.size)
        values = game.values(prefixes, rough=True)
        rounding.append(game.rounding_variance(prefixes, values))
        return np.insert(values.reshape(turns.shape), 0, empty, axis=1)

    scores, variance = mean_gains(path, rng, game.size, samples)
    return Scores(scores, np.sqrt(variance + np.mean(rounding)))


def mean_gains(
    path: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator, words: int, orders: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's mean gain, and the variance of that mean.

    `path` takes each word's turn, a row an order, and gives the value after 0, 1, ... turns.
    """
    total, squares = np.zeros((2, words))
    for start in range(0, orders, ORDERS_AT_ONCE):
        count = min(ORDERS_AT_ONCE, orders - start)
        turns = rng.permuted(np.tile(np.arange(words), (count, 1)), axis=1)
        gains = np.take_along_axis(np.diff(path(turns)), turns, axis=1)
        total += gains.sum(axis=0)
        squares += (gains**2).sum(axis=0)
    mean = total / orders
    return mean, np.maximum(squares / orders - mean**2, 0) / (orders - 1)
