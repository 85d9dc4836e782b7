"""Temperature scaling, and the expected calibration error."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from explain.arguments import numbers

TEMPERATURES = np.arange(1, 1001) / 100
BINS = 10


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def calibrate(logits: np.ndarray, temperature: float) -> np.ndarray:
    return np.exp(log_softmax(logits / temperature))


def fit_temperature(logits: ArrayLike, gold_indices: ArrayLike) -> float:
    """Return the temperature, from 0.01 to 10 by 0.01, with the least negative log-likelihood.

    `logits` has a row a text and a column a class, and `gold_indices` has the column of each text's
    true class. This model is 88% sure, but right only three times in four:

    >>> fit_temperature([[2, 0]] * 4, [0, 0, 0, 1])
    1.82
    """
    table, gold = _checked(logits, gold_indices, "logits")
    rows = np.arange(len(gold))
    losses = [-log_softmax(table / each)[rows, gold].mean() for each in TEMPERATURES]
    # With no mistake the loss falls for ever, though rounding makes it look flat.
    flawless = (table.argmax(axis=1) == gold).all()
    best = float(TEMPERATURES[0 if flawless else np.argmin(losses)])
    if best in (TEMPERATURES[0], TEMPERATURES[-1]):
        cause = (
            "the model makes almost no mistakes on these texts; calibrate on more or harder ones"
            if best < 1
            else "the model is often confidently wrong; check that its labels match the dataset's"
        )
        warnings.warn(
            f"the temperature {best:g} is at the edge of its range: {cause}", stacklevel=2
        )
    return best


def expected_calibration_error(probabilities: ArrayLike, gold_indices: ArrayLike) -> float:
    """Return the mean gap between confidence and accuracy, over ten equal bins of confidence.

    `probabilities` has a row a text and a column a class, and `gold_indices` has the column of each
    text's true class.

    >>> round(expected_calibration_error([[0.9, 0.1]] * 4, [0, 0, 0, 1]), 2)
    0.15
    """
    table, gold = _checked(probabilities, gold_indices, "probabilities")
    if not are_probabilities(table):
        raise ValueError("probabilities: each row must lie between 0 and 1 and sum to 1")
    confidence = table.max(axis=1)
    bins = np.searchsorted(np.arange(1, BINS) / BINS, confidence)
    gaps = np.bincount(bins, weights=confidence - (table.argmax(axis=1) == gold))
    return float(np.abs(gaps).sum() / len(gold))


def are_probabilities(table: np.ndarray) -> bool:
    # The slack admits rows that were rounded, or computed in half precision.
    return bool((table >= 0).all() and np.allclose(table.sum(axis=1), 1, atol=0.011, rtol=0))


def _checked(values: ArrayLike, indices: ArrayLike, name: str) -> tuple[np.ndarray, np.ndarray]:
    table, gold = numbers(values), np.asarray(indices)
    if table.ndim != 2 or not len(table) or table.shape[1] < 2:
        raise ValueError(f"{name}: need a row a text and a column a class, not {table.shape}")
    if not np.isfinite(table).all():
        raise ValueError(f"{name}: some values are NaN or infinite")
    if gold.shape != (len(table),):
        raise ValueError(f"gold_indices: need one for each of {len(table)} texts, not {gold.shape}")
    if gold.dtype.kind not in "iu" or gold.min() < 0 or gold.max() >= table.shape[1]:
        raise ValueError(f"gold_indices: must be whole numbers from 0 to {table.shape[1] - 1}")
    return table, gold
