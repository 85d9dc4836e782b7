"""Small stand-ins for the classifier on one text, shaped like a transformer's pooling.

Each of a few heads averages a value per kept word, with a weight per word. The heads, terms for
nearby pairs of words, and terms for the coalition's size add up to one logit. There is one
surrogate a fold. They share their matrix products, so all cost little more than one.
"""

from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from explain.game import blocks

HEADS = 4
GAPS = (1, 2, 3)
SIZE_TERMS = 4
# Adam's steps and rate. A later fit goes on from the one before.
FIRST_FIT, LATER_FIT = (100, 0.15), (80, 0.1)
# A step reads at most this many coalitions, so a long text's fit costs little more than a short's.
BATCH = 800
# Past this many coalitions times words a fit gains little, and its tables would keep growing.
MAX_TRAINING_CELLS = 2_500_000
# A pair counts for less in a larger coalition: by this power of its size.
PAIR_POWER = 0.4


class Parameters(NamedTuple):
    """The first axis is the fold. A last word stands for the special tokens, which always stay."""

    values: np.ndarray  # head × word
    log_weights: np.ndarray  # head × word
    pairs: np.ndarray  # one for each pair of words a gap apart
    size_bias: np.ndarray  # one for each size term
    size_gains: np.ndarray  # head × size term
    stretch: np.ndarray  # of the output: its scale and its shift


PENALTIES = (0.015, 0.005, 0.05, 0.005, 0.005, 0.0)
# The stretch moves every output at once, so it must move slowly.
STRETCH = 0.1


class Surrogates:
    """The empty and the whole text keep their true values, the `ends`."""

    def __init__(
        self, rng: np.random.Generator, folds: int, words: int, ends: tuple[float, float]
    ) -> None:
        self._rng, self._words, self._ends = rng, words, ends
        pairs = sum(max(words - gap, 0) for gap in GAPS)
        shapes = [(HEADS, words + 1)] * 2 + [(pairs,), (SIZE_TERMS,), (HEADS, SIZE_TERMS), (2, 1)]
        lengths = [int(np.prod(shape)) for shape in shapes]
        self._flat = np.zeros((folds, sum(lengths)), dtype=np.float32)
        self._penalties = np.repeat(np.array(PENALTIES, dtype=np.float32), lengths)
        parts = np.split(self._flat, np.cumsum(lengths)[:-1], axis=1)
        # These are views, which follow every step on the flat table.
        self._fitted = Parameters(*map(np.reshape, parts, [(folds, *each) for each in shapes]))
        # Heads that start alike would stay alike.
        for table in self._fitted[:2]:
            table += rng.normal(scale=0.1, size=table.shape)
        self._low, self._range, self._schedule = 0.0, 0.0, FIRST_FIT

    def fit(self, coalitions: np.ndarray, values: np.ndarray, importance: np.ndarray) -> None:
        """Go on minimising each fold's weighted squared error and a ridge penalty, with Adam.

        `importance` has a row a fold, with 0 for what that fold must not see.
        """
        self._low, self._range = values.min(), np.ptp(values)
        rows = self._rng.permutation(len(values))[: MAX_TRAINING_CELLS // self._words]
        targets = self.scaled(values).astype(np.float32)
        parts = np.array_split(rows, -(-len(rows) // BATCH))
        whole = (importance * len(parts)).astype(np.float32)
        batches = [(_inputs(coalitions[part]), targets[part], whole[:, part]) for part in parts]
        mean, square = np.zeros((2, *self._flat.shape), dtype=np.float32)
        (count, rate), self._schedule = self._schedule, LATER_FIT
        for step, (inputs, wanted, weights) in enumerate(islice(cycle(batches), count), start=1):
            steps = _forward(self._fitted, inputs)
            slopes = _backward(self._fitted, inputs, steps, weights * (steps.output - wanted))
            slope = np.hstack([each.reshape(len(each), -1) for each in slopes])
            slope += self._penalties * self._flat
            mean += 0.1 * (slope - mean)
            square += 0.05 * (slope**2 - square)
            # The rate falls to 0 over the second half. The root undoes `square` starting at 0.
            now = rate * min(1, 2 * (1 - step / (count + 1))) * (1 - 0.95**step) ** 0.5
            self._flat -= now * mean / (np.sqrt(square) + 1e-8)

    def predict(self, coalitions: np.ndarray) -> np.ndarray:
        """Give a row a fold."""
        parts = (_inputs(coalitions[block]) for block in blocks(len(coalitions)))
        return np.hstack([self._value(_forward(self._fitted, part)) for part in parts])

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Put the least value that was fitted at 0, and the greatest at 1."""
        return (values - self._low) / (self._range or 1)

    def path(self, fold: int, turns: np.ndarray) -> np.ndarray:
        """Give the value after each turn of each order. Running sums make a step cheap."""
        fitted, orders = Parameters(*(each[fold : fold + 1] for each in self._fitted)), len(turns)
        arrivals = np.vstack([np.full(orders, self._words), np.argsort(turns, axis=1).T[:-1]])
        totals, sums = (
            table.take(arrivals, axis=2).cumsum(axis=2)[:, :, 1:].reshape(1, HEADS, -1)
            for table in (_weights(fitted), _weights(fitted) * fitted.values)
        )
        # A pair counts from the turn of its later word.
        pair_turns = np.hstack([np.maximum(turns[:, gap:], turns[:, :-gap]) for gap in GAPS])
        cells = pair_turns * orders + np.arange(orders)[:, None]
        gained = np.bincount(cells.ravel(), np.tile(fitted.pairs[0], orders), turns.size)
        sizes = np.arange(1, self._words)
        pair_sums = gained.reshape(-1, orders).cumsum(axis=0)[:-1] / sizes[:, None] ** PAIR_POWER
        size_terms = _size_terms(sizes, self._words).repeat(orders, axis=1)
        steps = _combine(fitted, totals, sums, pair_sums.ravel().astype(np.float32), size_terms)
        inner = self._value(steps).reshape(-1, orders).T
        return np.pad(inner, ((0, 0), (1, 1)), constant_values=self._ends)

    def _value(self, steps: "_Steps") -> np.ndarray:
        return self._low + self._range * steps.output.astype(float)


class _Inputs(NamedTuple):
    """A column a coalition."""

    kept: np.ndarray
    pairs: np.ndarray
    size_terms: np.ndarray


class _Steps(NamedTuple):
    totals: np.ndarray
    heads: np.ndarray
    gains: np.ndarray
    squashed: np.ndarray
    output: np.ndarray


def _inputs(coalitions: np.ndarray) -> _Inputs:
    kept = np.ascontiguousarray(coalitions.T)
    sizes = kept.sum(axis=0, dtype=np.float32)
    return _Inputs(
        np.vstack([kept, np.ones_like(sizes)]),
        np.vstack([kept[gap:] & kept[:-gap] for gap in GAPS]) * sizes**-PAIR_POWER,
        _size_terms(sizes, len(kept)),
    )


def _size_terms(sizes: np.ndarray, words: int) -> np.ndarray:
    terms = [sizes**0, np.log(sizes) / np.log(words) - 0.5, 1 / sizes, sizes / words - 0.5]
    return np.array(terms, dtype=np.float32)


def _weights(parameters: Parameters) -> np.ndarray:
    return np.exp(parameters.log_weights.clip(-15, 15))


def _times(tables: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Compute `tables @ matrix` as one product, where numpy would make one for each fold."""
    return (tables.reshape(-1, len(matrix)) @ matrix).reshape(*tables.shape[:-1], -1)


def _forward(parameters: Parameters, inputs: _Inputs) -> _Steps:
    weights = _weights(parameters)
    totals, sums = _times(np.array([weights, weights * parameters.values]), inputs.kept)
    return _combine(parameters, totals, sums, parameters.pairs @ inputs.pairs, inputs.size_terms)


def _combine(
    parameters: Parameters,
    totals: np.ndarray,
    sums: np.ndarray,
    pair_sums: np.ndarray,
    size_terms: np.ndarray,
) -> _Steps:
    heads, gains = sums / totals, 1 + _times(parameters.size_gains, size_terms)
    logits = (heads * gains).sum(axis=1) + pair_sums + parameters.size_bias @ size_terms
    squashed = (1 + np.tanh(logits / 2)) / 2
    scale, shift = STRETCH * parameters.stretch.swapaxes(0, 1)
    return _Steps(totals, heads, gains, squashed, squashed * (1 + scale) + shift)


def _backward(
    parameters: Parameters, inputs: _Inputs, steps: _Steps, by_output: np.ndarray
) -> Parameters:
    """Give the loss's gradient by each parameter, from its gradient by each output."""
    scale = 1 + STRETCH * parameters.stretch[:, 0]
    by_logit = by_output * scale * steps.squashed * (1 - steps.squashed)
    by_sum = by_logit[:, None] * steps.gains / steps.totals
    through_sums, through_totals = _times(np.array([by_sum, by_sum * steps.heads]), inputs.kept.T)
    weights = _weights(parameters)
    return Parameters(
        values=weights * through_sums,
        log_weights=weights * (through_sums * parameters.values - through_totals),
        pairs=by_logit @ inputs.pairs.T,
        size_bias=by_logit @ inputs.size_terms.T,
        size_gains=_times(by_logit[:, None] * steps.heads, inputs.size_terms.T),
        stretch=STRETCH * np.stack([by_output * steps.squashed, by_output], axis=1).sum(axis=2),
    )
