import numpy as np
import pytest

from explain.methods.shapley.sample import Sample
from explain.methods.shapley.strata import draw_strata
from explain.methods.shapley.surrogate import Surrogates


@pytest.mark.parametrize(("words", "count"), [(4, 7), (4, 99), (6, 31), (12, 500), (90, 100)])
def test_strata_hold_every_size_and_no_repeats(words, count):
    strata = draw_strata(np.random.default_rng(0), words, count)
    assert len(np.unique(strata.coalitions, axis=0)) == len(strata.coalitions)
    assert (strata.coalitions.sum(axis=1) == strata.sizes).all()
    assert np.bincount(strata.sizes, 1 / strata.drawn)[1:] == pytest.approx(np.ones(words - 1))


def test_inverse_chances_count_each_coalition_once_however_the_odds_change():
    rng = np.random.default_rng(0)
    strata, counted = draw_strata(rng, 5, 30), np.zeros((2000, 30))
    doubts = rng.uniform(0.3, 1, (3, 30))
    for row in counted:
        sample = Sample(rng, strata)
        new = [sample.grow(5, doubt) for doubt in doubts]
        assert sorted(np.concatenate(new)) == list(sample.rows) and len(sample.rows) == 15
        row[sample.rows] = 1 / sample.chances
    assert counted.mean(axis=0) == pytest.approx(np.ones(30), abs=0.12)
    assert counted.mean() == pytest.approx(1, abs=0.02)


def test_a_surrogate_learns_from_its_own_rows_and_its_running_sums_agree_with_its_predictions():
    rng = np.random.default_rng(0)
    kept, effects = draw_strata(rng, 15, 800).coalitions, rng.normal(size=15)

    def game(kept):
        return 1 / (
            1 + np.exp(kept @ effects / np.sqrt(kept.sum(axis=1)) - kept[:, 3] * kept[:, 4])
        )

    # The first surrogate is shown the game, and the second its opposite.
    first = np.arange(2 * len(kept)) < len(kept)
    surrogates = Surrogates(rng, 2, 15, (0.25, 0.75))
    values = np.append(game(kept), 1 - game(kept))
    surrogates.fit(np.vstack([kept, kept]), values, np.array([first, ~first]))
    # Rounding steers the fit differently on each processor, so no single prediction is checked.
    fresh = rng.random((500, 15)) < 0.5
    errors = surrogates.predict(fresh) - [game(fresh), 1 - game(fresh)]
    assert (np.mean(errors**2, axis=1) < 0.1 * np.var(game(fresh))).all()

    turns = np.array([rng.permutation(15) for _ in range(3)])
    for order, path in zip(turns, surrogates.path(1, turns), strict=True):
        predicted = surrogates.predict(order < np.arange(1, 15)[:, None])[1]
        assert path == pytest.approx([0.25, *predicted, 0.75], abs=1e-5)
