import numpy as np
import pytest

from explain.methods.shapley.strata import FOLDS, draw_strata
from explain.methods.shapley.surrogate import Surrogate


@pytest.mark.parametrize(("words", "evaluations"), [(4, 7), (6, 31), (12, 500), (90, 100)])
def test_every_fold_weighs_each_size_to_one(words, evaluations):
    strata = draw_strata(np.random.default_rng(0), words, evaluations)
    assert len(np.unique(strata.coalitions, axis=0)) == len(strata.coalitions)
    assert (strata.coalitions.sum(axis=1) == strata.sizes).all()
    for fold in range(FOLDS):
        assert np.bincount(strata.sizes, strata.shares(fold))[1:] == pytest.approx(
            np.ones(words - 1)
        )


def test_the_surrogate_learns_a_game_and_its_running_sums_agree_with_its_predictions():
    rng = np.random.default_rng(0)
    strata, effects = draw_strata(rng, 15, 800), rng.normal(size=15)

    def game(kept):
        return 1 / (
            1 + np.exp(kept @ effects / np.sqrt(kept.sum(axis=1)) - kept[:, 3] * kept[:, 4])
        )

    rows = np.arange(len(strata.sizes))
    surrogate = Surrogate(rng, strata, game(strata.coalitions), (0.25, 0.75), rows)
    # Rounding steers the fit differently on each processor, so no single prediction is checked.
    fresh = rng.random((500, 15)) < 0.5
    assert np.mean((surrogate.predict(fresh) - game(fresh)) ** 2) < 0.1 * np.var(game(fresh))

    turns = rng.permutation(15)
    prefixes = turns < np.arange(1, 15)[:, None]
    predicted = surrogate.predict(prefixes)
    assert surrogate.path(turns[None])[0] == pytest.approx([0.25, *predicted, 0.75], abs=1e-5)
