import numpy as np
import pytest
import torch
from captum.attr import ShapleyValues

from explain import Explainer
from explain.methods.shapley import surrogate
from tests.explain.games import LEXICON, REVIEW, Spy, sentiment, shapley_by_definition

EXACT = shapley_by_definition(sentiment, REVIEW)
EASY = " ".join(f"word{index}" for index in range(24)) + " great warm funny slow dull drags"
HARD = " ".join(f"a{i} not {word} b{i} c{i}" for i, word in enumerate(LEXICON))


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def promise_for(text, samples):
    found = Explainer(sentiment).explain(text, samples=600, estimator="permutation")
    return rms(found.std_errors) * np.sqrt(600 / samples)


def errors_and_standard_errors(seeds, **settings):
    runs = [Explainer(sentiment).explain(REVIEW, seed=seed, **settings) for seed in range(seeds)]
    return np.array([run.scores for run in runs]) - EXACT, np.array(
        [run.std_errors for run in runs]
    )


def test_a_short_text_gets_captums_exact_values():
    words = ["not", "dull", "but", "slow", "great"]

    def confidence(kept):
        texts = [" ".join(np.array(words)[row.bool().numpy()]) for row in kept]
        return torch.tensor(sentiment(texts)[:, 1])

    expected = ShapleyValues(confidence).attribute(torch.ones(1, 5))[0]
    found = Explainer(sentiment).explain(" ".join(words))
    assert found.scores == pytest.approx(expected.tolist(), abs=1e-6)
    assert found.std_errors == [0] * 5


def test_enough_samples_give_exact_values():
    assert Explainer(sentiment).explain(REVIEW, samples=1000).scores == pytest.approx(EXACT)


@pytest.mark.parametrize("estimator", ["regression", "permutation"])
def test_standard_errors_cover_the_truth(estimator):
    errors, std_errors = errors_and_standard_errors(20, estimator=estimator)
    assert 0.90 <= (np.abs(errors) <= 1.96 * std_errors).mean() <= 0.98


@pytest.mark.parametrize("samples", [20, pytest.param(200, marks=pytest.mark.full)])
def test_regression_is_as_accurate_as_that_many_permutations(samples):
    regression, _ = errors_and_standard_errors(8, samples=samples)
    assert (regression**2).mean() < promise_for(REVIEW, samples) ** 2


@pytest.mark.parametrize("text", [EASY, HARD])
def test_sampling_stops_near_the_error_that_the_permutations_have(text):
    found, promise = Explainer(sentiment).explain(text), promise_for(text, 200)
    assert found.provenance["promised_error"] == pytest.approx(promise, rel=0.2)
    assert 0.6 * promise < rms(found.std_errors) <= found.provenance["promised_error"] * 1.01


def test_a_harder_text_gets_more_evaluations():
    Explainer(easy := Spy()).explain(EASY)
    found = Explainer(hard := Spy()).explain(HARD)
    assert len(hard.texts) > 2 * len(easy.texts)
    assert len(hard.texts) == pytest.approx(found.provenance["evaluations"], rel=0.25)


def test_a_poor_surrogate_adds_no_bias(monkeypatch):
    monkeypatch.setattr(surrogate, "FIRST_FIT", (1, 0.1))
    monkeypatch.setattr(surrogate, "LATER_FIT", (1, 0.1))
    errors, _ = errors_and_standard_errors(30, samples=50)
    assert (np.abs(errors.mean(axis=0)) < 3.5 * errors.std(axis=0) / 30**0.5).all()


def test_regression_reads_a_fifth_of_the_words_that_permutations_do():
    text, read = " ".join(f"word{index}" for index in range(35)), {}
    for estimator in ("regression", "permutation"):
        Explainer(spy := Spy()).explain(text, estimator=estimator)
        read[estimator] = sum(len(each.split()) for each in spy.texts)
    assert read["regression"] < read["permutation"] / 5


@pytest.mark.parametrize("estimator", ["regression", "permutation"])
@pytest.mark.parametrize("samples", [2, 50])
def test_scores_sum_to_the_confidence_above_the_empty_texts(tiny_folder, estimator, samples):
    explainer = Explainer(tiny_folder(), temperature=1.5)
    found = explainer.explain(REVIEW, estimator=estimator, samples=samples)
    empty = explainer.probabilities([""])[0, found.labels.index(found.predicted_label)]
    assert sum(found.scores) == pytest.approx(found.confidence - empty, abs=1e-9)


@pytest.mark.parametrize("method", ["loo", "ss", "lime"])
@pytest.mark.parametrize("text", ["three short words", REVIEW])
def test_a_model_that_ignores_the_text_gets_no_highlights(method, text):
    found = Explainer(lambda texts: [[0.3, 0.7]] * len(texts)).explain(text, method)
    assert (found.important, found.uncertain) == ([], [])
    assert found.confidence_after == found.confidence


def test_coalitions_stream_in_batches_and_none_is_measured_twice():
    Explainer(spy := Spy()).explain(" ".join(f"w{index}" for index in range(20)), samples=2200)
    assert max(map(len, spy.calls)) <= 256
    assert len(spy.texts) > 2000
    assert len(spy.texts) - len(set(spy.texts)) <= 1  # confidence_after is measured on its own
