from itertools import product

import numpy as np
import pytest
from scipy import stats

from analysis import contrasts
from analysis.inference.baseline import baseline, optimism
from analysis.inference.jackknife import t_test
from tests.analysis.tables import one, study, table


def best_constant(frame, key):
    return frame.groupby(["dataset", key]).size().groupby("dataset").max().sum() / len(frame)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_constant_answer_is_chosen_afresh_without_each_text(seed):
    rng = np.random.default_rng(seed)
    text, key, given = rng.integers(9, size=40), rng.integers(3, size=40), rng.random(40) < 0.7
    dataset = text // 4

    def score(rows):
        best = [max(sum(rows & (dataset == d) & (key == k)) for k in range(3)) for d in range(3)]
        return sum(best) / sum(rows)

    found = baseline(key, dataset, text, given)
    assert found.value == pytest.approx(score(given))
    without = [score(given & (text != deleted)) for deleted in range(text.max() + 1)]
    assert found.value + found.by_text == pytest.approx(without)


def test_the_bias_of_a_tie_is_that_of_the_larger_of_two_normal_counts():
    # 36 texts of 5 answers: each key's total has a standard deviation of 5 * 3.
    counts = np.repeat(5 * np.eye(2), 18, axis=0)
    assert optimism(counts, np.full(36, 5)) == pytest.approx(15 * (2 / np.pi) ** 0.5, rel=0.03)


@pytest.mark.parametrize("texts", [(18, 12), (12, 10, 8), (30, 0)])
def test_the_bias_is_the_one_found_by_really_resampling_texts(texts):
    resampled = np.random.default_rng(1).multinomial(30, np.divide(texts, 30), 20_000)
    # Jitter breaks ties at random.
    winners = (resampled + np.random.default_rng(2).random(resampled.shape) / 2).argmax(axis=1)
    expected = np.mean(resampled.max(axis=1) - np.take(texts, winners))
    counts = np.repeat(np.eye(len(texts)), texts, axis=0)
    assert optimism(counts, np.ones(30, int)) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_interval_and_its_test_hold_with_and_without_the_correction(sign):
    clusters, t = 11, 2.228139
    estimate = t_test(sign * 5, 4, clusters, bias=sign * 2)
    assert sorted(sign * np.array(estimate[1:3])) == pytest.approx([3 - 2 * t, 5 + 2 * t])
    assert estimate.p == pytest.approx(2 * stats.t.sf(1.5, 10))
    assert t_test(sign * 5, 4, clusters, bias=-sign).p == pytest.approx(2 * stats.t.sf(2.5, 10))
    assert t_test(sign * 5, 4, clusters, bias=sign * 6).p == 1


def test_a_net_interval_is_the_jackknifes_stretched_away_from_a_lucky_baseline():
    frame = study(texts=10, datasets=2).iloc[::2].assign(confidence_after=0.99)
    frame["gap"] = 1.0 * frame["q3"].eq("yes") - frame["q1"].eq(frame["predicted_label"])

    def net(f):
        return f["gap"].mean() - 1 + best_constant(f, "predicted_label")

    def variance(cluster, statistic):
        left = np.array([statistic(frame[cluster != c]) for c in set(cluster)])
        return (len(left) - 1) * np.mean((left - statistic(frame)) ** 2)

    text = variance(frame["text_id"], net)
    person, row = (
        variance(c, lambda f: f["gap"].mean()) for c in (frame["participant"], frame.index)
    )
    margin = stats.t.ppf(0.975, 9) * max(text + person - row, text, person) ** 0.5
    found = one(contrasts(frame), first="q3", measure="net")
    assert found["high"] == pytest.approx(net(frame) + margin)
    assert found["low"] < net(frame) - margin - 0.01


def test_baselines_cancel_between_methods_that_share_their_texts_and_keys():
    rng = np.random.default_rng(0)
    labels = ["positive", "negative"]
    frame = table(
        *(
            {"text_id": n, "method": m, "predicted_label": labels[n % 2], "q1": rng.choice(labels)}
            for n, m in product(range(20), ["loo", "ss"] * 2)
        )
    )
    raw, net = contrasts(frame).query("question == 'q1'")[["low", "high", "p"]].to_numpy()
    assert net == pytest.approx(raw)
