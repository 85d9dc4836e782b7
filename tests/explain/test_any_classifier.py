import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from explain import Explainer
from tests.explain.games import REVIEW, sentiment

TEXTS = ["goal match team", "vote law senate", "song band tour"]
TOPICS = ["sport", "politics", "music"]


def fitted(last):
    return make_pipeline(TfidfVectorizer(), last).fit(TEXTS, TOPICS)


def test_a_pipeline_of_three_classes_is_explained_under_its_own_labels():
    pipeline, text = fitted(LogisticRegression()), "the team match had a song"
    found = Explainer(pipeline).explain(text, "loo")
    assert (found.labels, found.predicted_label) == (sorted(TOPICS), "sport")
    assert found.confidence == pytest.approx(pipeline.predict_proba([text]).max())
    assert {found.words[word] for word in found.important} == {"team", "match"}
    assert [found.words[word] for word in found.uncertain] == ["song"]
    assert found.confidence_after == pytest.approx(pipeline.predict_proba(["team match"]).max())


def test_the_class_stays_that_of_the_whole_text_when_a_deletion_flips_it():
    found = Explainer(sentiment).explain("great slow", "loo")
    assert found.scores[0] == pytest.approx(found.confidence - sentiment(["slow"])[0, 1])


def test_temperature_softens_a_functions_probabilities_even_certain_ones():
    explainer = Explainer(lambda texts: [[0.8, 0.2, 0]] * len(texts))
    assert explainer.labels == ["0", "1", "2"]
    explainer.temperature = 2
    assert explainer.probabilities(["x"])[0] == pytest.approx([2 / 3, 1 / 3, 0], abs=1e-6)
    assert explainer.probabilities([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda texts: np.full((len(texts), 2), np.nan), "NaN"),
        (lambda texts: [[0.5, 0.5] if text else [np.nan] * 2 for text in texts], "NaN.*text ''"),
        (lambda texts: [[2.3, -1.3]] * len(texts), "logits"),
        (lambda texts: [[0.9, 0.8]] * len(texts), "sum to 1"),
        (lambda texts: [0.5] * len(texts), r"shape \(1,\)"),
        (lambda texts: [[1.0]] * len(texts), r"shape \(1, 1\)"),
        (lambda texts: [[0.5, 0.5]], "a row for each"),
        (lambda texts: [{"label": "x"}] * len(texts), "no table of numbers"),
        (lambda texts: None, "shape"),
        (make_pipeline(TfidfVectorizer(), LogisticRegression()), "not fitted"),
        (fitted(LinearSVC()), "no predict_proba"),
        (fitted(LogisticRegression())[-1], "raw texts"),
        (42, "must be a Hub name"),
    ],
)
def test_a_faulty_model_is_refused_with_the_cause(model, cause):
    with pytest.raises(ValueError, match=cause):
        Explainer(model).explain(REVIEW)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a", "b"], "2 names for the model's 3 classes"),
        (["a", "a", "b"], "different names"),
        ("abc", "a list of names"),
        ({0: "a", 1: "b", 2: "c"}, "a list of names"),
        (["Sport", "politics", "music"], "would swap"),
    ],
)
def test_labels_that_cannot_name_the_classes_are_refused(labels, cause):
    with pytest.raises(ValueError, match=cause):
        Explainer(fitted(LogisticRegression()), labels=labels)


@pytest.mark.parametrize(
    "setting",
    [{"temperature": 0}, {"temperature": np.nan}, {"max_tokens": 0}, {"word_pattern": "("}],
)
def test_a_bad_setting_is_refused_by_name(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Explainer(sentiment, **setting)


@pytest.mark.parametrize(
    "argument",
    [
        {"method": "shap"},
        {"seed": -1},
        {"samples": 1},
        {"samples": 10**9},
        {"samples": 2.5},
        {"estimator": "exact"},
        {"shown": 0},
        {"num_features": 0, "method": "lime"},
        {"counts": 3, "method": "random"},
    ],
)
def test_a_bad_argument_is_refused_by_name(argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        Explainer(sentiment).explain(REVIEW, **argument)


def test_one_text_is_not_mistaken_for_a_list_of_letters():
    with pytest.raises(ValueError, match="put a single text in a list"):
        Explainer(sentiment).probabilities("good")


def test_confidence_is_measured_without_any_words_that_you_choose():
    def counting(texts):
        return [[1 - share, share] for share in (0.3 + 0.2 * t.count("good") for t in texts)]

    explainer = Explainer(counting)
    found = explainer.confidence_without("good good film", [[], [0], [0, 1], [2]])
    assert found == pytest.approx([0.7, 0.5, 0.3, 0.7])
    with pytest.raises(ValueError, match="index"):
        explainer.confidence_without("good film", [[2]])
