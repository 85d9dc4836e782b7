"""A small stand-in for the classifier on one text, shaped like a transformer's pooling.

Each of a few heads averages a value per kept word, with a weight per word. The heads, terms for
nearby pairs of words, and terms for the coalition's size add up to one logit.
"""

from typing import NamedTuple

import numpy as np

from explain.game import blocks
from explain.methods.shapley.strata import Strata

HEADS = 4
GAPS = (1, 2, 3)
ITERATIONS = 100
# Past this many coalitions times words a fit gains little, and its tables would keep growing.
MAX_TRAINING_CELLS = 2_500_000


class Parameters(NamedTuple):
    values: np.ndarray  # word × head
    log_weights: np.ndarray  # word × head
    pairs: np.ndarray  # one for each pair of words a gap apart
    size_bias: np.ndarray  # one for each size term
    size_gains: np.ndarray  # size term × head
    stretch: np.ndarray  # of the output: its scale and its shift


PENALTIES = (0.03, 0.02, 0.12, 0.01, 0.01, 0.0)
# The stretch moves every output at once, so L-BFGS does best when it moves slowly.
STRETCH = 0.1


class Surrogate:
    """Fit the given `rows`. The empty and the whole text keep their true values, the `ends`."""

    def __init__(
        self,
        rng: np.random.Generator,
        strata: Strata,
        values: np.ndarray,
        ends: tuple[float, float],
        rows: np.ndarray,
    ) -> None:
        self._words = words = strata.coalitions.shape[1]
        self._ends = ends
        rows = rng.permutation(rows)[: MAX_TRAINING_CELLS // words]
        self._low, self._range = values[rows].min(), np.ptp(values[rows])
        targets = (values[rows] - self._low) / (self._range or 1)
        sizes = strata.sizes[rows]
        importance = 1 / (sizes * (words - sizes) * strata.drawn[rows] ** 2.0)
        inputs = _inputs(strata.coalitions[rows])
        self._fitted = _fit(rng, inputs, targets, importance / importance.mean())

    def predict(self, coalitions: np.ndarray) -> np.ndarray:
        parts = (_inputs(coalitions[block]) for block in blocks(len(coalitions)))
        return np.concatenate([self._value(_forward(self._fitted, part)) for part in parts])

    def path(self, turns: np.ndarray) -> np.ndarray:
        """Give the value after each turn of each order. Running sums make a step cheap."""
        fitted, orders = self._fitted, len(turns)
        arrivals = np.argsort(turns, axis=1)[:, :-1]
        weights = _weights(fitted)
        totals = weights[arrivals].cumsum(axis=1)
        pooled = (weights * fitted.values)[arrivals].cumsum(axis=1) / totals
        # A pair counts from the turn of its later word.
        pair_turns = np.hstack([np.maximum(turns[:, gap:], turns[:, :-gap]) for gap in GAPS])
        cells = pair_turns + self._words * np.arange(orders)[:, None]
        gained = np.bincount(cells.ravel(), np.tile(fitted.pairs, orders), turns.size)
        sizes = np.arange(1, self._words)
        pair_sums = gained.reshape(turns.shape).cumsum(axis=1)[:, :-1] / np.sqrt(sizes)
        steps = _combine(fitted, totals, pooled, pair_sums, _size_terms(sizes, self._words))
        return np.pad(self._value(steps), ((0, 0), (1, 1)), constant_values=self._ends)

    def _value(self, steps: "_Steps") -> np.ndarray:
        return self._low + self._range * steps.output.astype(float)


class _Inputs(NamedTuple):
    kept: np.ndarray
    pairs: np.ndarray
    size_terms: np.ndarray


class _Steps(NamedTuple):
    totals: np.ndarray
    pooled: np.ndarray
    heads: np.ndarray
    gains: np.ndarray
    squashed: np.ndarray
    output: np.ndarray


def _inputs(coalitions: np.ndarray) -> _Inputs:
    sizes = coalitions.sum(axis=1).astype(np.float32)
    pairs = np.hstack([coalitions[:, gap:] & coalitions[:, :-gap] for gap in GAPS])
    return _Inputs(
        coalitions.astype(np.float32),
        pairs / np.sqrt(sizes)[:, None],
        _size_terms(sizes, coalitions.shape[1]),
    )


def _size_terms(sizes: np.ndarray, words: int) -> np.ndarray:
    terms = [
        np.ones(len(sizes)),
        np.log(sizes) / np.log(words) - 0.5,
        1 / sizes,
        sizes / words - 0.5,
    ]
    return np.column_stack(terms).astype(np.float32)


def _weights(parameters: Parameters) -> np.ndarray:
    return np.exp(parameters.log_weights.clip(-15, 15))


def _forward(parameters: Parameters, inputs: _Inputs) -> _Steps:
    weights = _weights(parameters)
    totals = inputs.kept @ weights
    pooled = inputs.kept @ (weights * parameters.values) / totals
    return _combine(parameters, totals, pooled, inputs.pairs @ parameters.pairs, inputs.size_terms)


def _combine(
    parameters: Parameters,
    totals: np.ndarray,
    pooled: np.ndarray,
    pair_sums: np.ndarray,
    size_terms: np.ndarray,
) -> _Steps:
    heads, gains = np.tanh(pooled), 1 + size_terms @ parameters.size_gains
    logits = np.einsum("...h,...h", heads, gains) + pair_sums + size_terms @ parameters.size_bias
    squashed = (1 + np.tanh(logits / 2)) / 2
    scale, shift = STRETCH * parameters.stretch
    return _Steps(totals, pooled, heads, gains, squashed, squashed * (1 + scale) + shift)


def _backward(
    parameters: Parameters, inputs: _Inputs, steps: _Steps, by_output: np.ndarray
) -> Parameters:
    """Give the loss's gradient by each parameter, from its gradient by each output."""
    scale = 1 + STRETCH * parameters.stretch[0]
    by_logit = by_output * scale * steps.squashed * (1 - steps.squashed)
    by_sum = by_logit[:, None] * steps.gains * (1 - steps.heads**2) / steps.totals
    through_sums, through_totals = inputs.kept.T @ by_sum, inputs.kept.T @ (by_sum * steps.pooled)
    weights = _weights(parameters)
    return Parameters(
        values=weights * through_sums,
        log_weights=weights * (through_sums * parameters.values - through_totals),
        pairs=by_logit @ inputs.pairs,
        size_bias=by_logit @ inputs.size_terms,
        size_gains=inputs.size_terms.T @ (by_logit[:, None] * steps.heads),
        stretch=STRETCH * np.array([by_output @ steps.squashed, by_output.sum()]),
    )


def _fit(
    rng: np.random.Generator, inputs: _Inputs, targets: np.ndarray, importance: np.ndarray
) -> Parameters:
    """Minimise the weighted squared error, with a ridge penalty."""
    from scipy.optimize import minimize

    words, pairs, terms = (table.shape[1] for table in inputs)
    shapes = [(words, HEADS), (words, HEADS), (pairs,), (terms,), (terms, HEADS), (2,)]
    lengths = [int(np.prod(shape)) for shape in shapes]
    penalties, cuts = np.repeat(PENALTIES, lengths), np.cumsum(lengths)[:-1]

    def unpack(flat: np.ndarray) -> Parameters:
        return Parameters(*map(np.reshape, np.split(flat.astype(np.float32), cuts), shapes))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        parameters = unpack(flat)
        steps = _forward(parameters, inputs)
        errors = steps.output - targets
        gradient = _backward(
            parameters, inputs, steps, (2 * importance * errors).astype(np.float32)
        )
        return (
            importance @ errors**2 + penalties @ flat**2,
            np.concatenate(gradient, axis=None) + 2 * penalties * flat,
        )

    start = np.zeros(sum(lengths))
    # Heads that start alike would stay alike.
    start[: cuts[1]] = rng.normal(scale=0.1, size=cuts[1])
    return unpack(
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}).x
    )
