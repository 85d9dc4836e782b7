"""LIME (Ribeiro, Singh and Guestrin, 2016), with the defaults of its authors' package."""

import numpy as np

from explain.game import Scores, WordGame, blocks
from explain.methods.sampling import draw_coalitions, one_thread

KERNEL_WIDTH = 0.25
MOST_FOR_FORWARD_SELECTION = 6


def lime(game: WordGame, rng: np.random.Generator, samples: int, num_features: int) -> Scores:
    """Fit a proximity-weighted ridge regression on `num_features` words; the rest score 0."""
    kept = np.append(game.size, rng.integers(0, game.size, samples - 1))
    coalitions = draw_coalitions(rng, kept, game.size)
    cosine_distance = 1 - np.sqrt(kept / game.size)
    weights = np.exp(-((cosine_distance / KERNEL_WIDTH) ** 2) / 2)
    values = game.values(coalitions, rough=True)
    rounding = game.rounding_variance(coalitions, values)
    with one_thread():
        fit = _Regression(coalitions, values, weights)
        words = _select(fit, num_features)
        scores, std_errors = np.zeros((2, game.size))
        scores[words] = fit.coefficients(words, penalty=1)
        std_errors[words] = np.sqrt(fit.std_errors(words, penalty=1) ** 2 + rounding)
    return Scores(scores, std_errors)


class _Regression:
    """Weighted least squares from moments, so that no float table grows with the samples."""

    def __init__(self, coalitions: np.ndarray, values: np.ndarray, weights: np.ndarray) -> None:
        self.coalitions, self.weights = coalitions, weights
        self.values = values - np.average(values, weights=weights)
        self.size = coalitions.shape[1]
        self.centre = sum(weights[b] @ coalitions[b] for b in blocks(len(values))) / weights.sum()
        self.gram, self.moments = np.zeros((self.size, self.size)), np.zeros(self.size)
        for block in blocks(len(values)):
            centred = coalitions[block] - self.centre
            self.gram += centred.T * weights[block] @ centred
            self.moments += weights[block] * self.values[block] @ centred

    def coefficients(self, words: list[int], penalty: float) -> np.ndarray:
        return np.linalg.solve(self._penalised(words, penalty), self.moments[words])

    def explained(self, words: list[int]) -> float:
        return float(self.coefficients(words, penalty=1e-9) @ self.moments[words])

    def std_errors(self, words: list[int], penalty: float) -> np.ndarray:
        """Return the weights' sandwich standard errors, taking the choice of words as given."""
        inverse = np.linalg.inv(self._penalised(words, penalty))
        coefficients = self.coefficients(words, penalty)
        variance = np.zeros(len(words))
        for block in blocks(len(self.values)):
            centred = self.coalitions[block][:, words] - self.centre[words]
            residuals = self.values[block] - centred @ coefficients
            variance += (self.weights[block] * residuals) ** 2 @ (centred @ inverse) ** 2
        return np.sqrt(variance)

    def _penalised(self, words: list[int], penalty: float) -> np.ndarray:
        return self.gram[np.ix_(words, words)] + penalty * np.eye(len(words))


def _select(fit: _Regression, count: int) -> list[int]:
    everything = list(range(fit.size))
    if count > MOST_FOR_FORWARD_SELECTION or count >= fit.size:
        strength = np.abs(fit.coefficients(everything, penalty=0.01))
        return np.argsort(-strength, kind="stable")[:count].tolist()
    chosen: list[int] = []
    for _ in range(count):
        others = (word for word in everything if word not in chosen)
        chosen.append(max(others, key=lambda word: fit.explained([*chosen, word])))
    return chosen
