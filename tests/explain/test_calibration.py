import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.metrics import log_loss

from explain import expected_calibration_error, fit_temperature


def test_the_temperature_minimises_scikit_learns_log_loss():
    rng = np.random.default_rng(0)
    logits = rng.normal(scale=4, size=(600, 3))
    gold = [rng.choice(3, p=row) for row in softmax(logits / 2.5, axis=1)]
    best = minimize_scalar(lambda t: log_loss(gold, softmax(logits / t, axis=1)), bounds=(1, 5)).x
    assert fit_temperature(logits, gold) == pytest.approx(best, abs=0.006)


@pytest.mark.parametrize(
    ("gold", "edge", "cause"), [([0, 1], 0.01, "no mistakes"), ([1, 0], 10, "labels match")]
)
def test_a_temperature_at_either_edge_warns(gold, edge, cause):
    with pytest.warns(UserWarning, match=cause):
        assert fit_temperature([[9, 0], [0, 9]], gold) == edge


def test_calibration_error_weighs_each_bins_gap_by_its_texts():
    probabilities = [[0.95, 0.05], [0, 1], [0.62, 0.38], [0.3, 0.7]]
    # (0.9, 1] is 97.5% sure and half right; (0.6, 0.7] is 66% sure and all right.
    expected = (0.975 - 0.5) / 2 + (1 - 0.66) / 2
    assert expected_calibration_error(probabilities, [0, 0, 0, 1]) == pytest.approx(expected)


@pytest.mark.parametrize("function", [fit_temperature, expected_calibration_error])
@pytest.mark.parametrize(
    ("table", "gold", "cause"),
    [
        ([], [], "a row a text"),
        ([[np.nan, 1]], [0], "NaN"),
        ([[0.5, 0.5]], [0, 1], "one for each"),
        ([[0.5, 0.5]], [2], "from 0 to 1"),
        ([[0.5, 0.5]], ["positive"], "whole numbers"),
    ],
)
def test_bad_input_is_refused(function, table, gold, cause):
    with pytest.raises(ValueError, match=cause):
        function(table, gold)


def test_logits_are_not_taken_for_probabilities():
    with pytest.raises(ValueError, match="sum to 1"):
        expected_calibration_error([[2.0, -1.0]], [0])
