"""Reduced precision, played by a model whose rough answers credit each word wrongly."""

import re
from functools import partial
from hashlib import sha256

import numpy as np
import pytest

from explain.game import WordGame
from explain.methods.lime import lime
from explain.methods.shapley import shapley
from tests.explain.games import REVIEW, sentiment, shapley_by_definition

EXACT = shapley_by_definition(sentiment, REVIEW)
SLIPS = dict(zip(REVIEW.split(), [1, -1] * 6, strict=True))


def error(text):
    """Mostly noise, as int8's is."""
    noise = 3 if sha256(text.encode()).digest()[0] % 2 else -3
    return sum(SLIPS[word] for word in text.split()) + noise


def game(slip):
    def predict(texts, rough):
        errors = np.array([error(text) for text in texts])
        return sentiment(texts) + rough * slip * errors[:, None]

    spans = [word.span() for word in re.finditer(r"\S+", REVIEW)]
    return WordGame(REVIEW, spans, predict, rounds=True)


@pytest.mark.parametrize(
    "method",
    [
        partial(shapley, samples=200, estimator="permutation"),
        partial(lime, samples=2000, num_features=12),
    ],
)
def test_error_bars_include_an_error_that_no_averaging_removes(method):
    clean, rough = (method(game(slip), np.random.default_rng(0)) for slip in (0, 0.05))
    moved = np.abs(rough.values - clean.values)
    assert (moved > 3 * clean.std_errors).mean() > 0.7
    assert (moved < 3 * rough.std_errors).all()


def test_a_small_rounding_error_is_recorded_and_part_of_every_error_bar():
    found = shapley(game(0.002), np.random.default_rng(0), 200, "regression")
    assert 0.001 < found.facts["rounding_error"] < 0.003
    assert (found.std_errors > found.facts["rounding_error"]).all()


def test_rounding_that_would_break_the_promise_gives_way_to_fp32():
    found = shapley(game(0.05), np.random.default_rng(0), 200, "regression")
    assert found.facts["rounding_error"] == 0
    assert np.abs(found.values - EXACT).max() < 0.03
