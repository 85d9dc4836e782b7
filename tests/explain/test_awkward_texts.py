import numpy as np
import pytest

from explain import Explainer
from explain.methods.registry import SCORING
from tests.explain.games import sentiment

SOUND = {
    "one word": "good",
    "punctuation": "?! ... --",
    "repeats": "good " * 12,
    "emoji": "I 😍 it 👨‍👩‍👧 so",
    "accents": "cafe\u0301 tre\u0300s \u0301 bon",
    "right to left": "הסרט טוב but جدا ممل",
    "special tokens": "good [SEP] bad </s> <pad> [PAD] film",
    "invisible word": "good \u200b film",
    "far too long": "the plot drags but the cast is warm " * 50_000,
}


@pytest.fixture(scope="module", params=["bert", "roberta"])
def explainer(request, tiny_folder):
    return Explainer(tiny_folder(request.param), max_tokens=64)


@pytest.mark.filterwarnings("ignore:ig has not converged")
@pytest.mark.parametrize("text", SOUND.values(), ids=SOUND)
def test_every_method_gives_a_valid_record_with_the_words_in_place(explainer, text):
    text = explainer.prepare(text)
    for method in SCORING:
        found = explainer.explain(text, method, samples=5, max_steps=4)
        record = found.record(dataset="d", model="m", gold_label="negative")
        assert record.words == text.split()
        rest = [word for index, word in enumerate(record.words) if index not in record.uncertain]
        after = explainer.probabilities([" ".join(rest)])[0]
        assert record.confidence_after == pytest.approx(
            after[record.labels.index(record.predicted_label)], abs=1e-5
        )


@pytest.mark.parametrize("text", ["", " \n\t", "<br />"])
def test_a_text_without_words_is_refused(explainer, text):
    with pytest.raises(ValueError, match="no words"):
        explainer.explain(text)


@pytest.mark.parametrize(
    ("text", "cause"), [(None, "not NoneType"), (np.nan, "not float"), ("a \ud83d", "surrogate")]
)
def test_what_is_not_text_is_refused(explainer, text, cause):
    with pytest.raises(ValueError, match=cause):
        explainer.explain(text)


def test_a_huge_word_is_one_word_or_a_named_refusal(tiny_folder):
    assert Explainer(tiny_folder("bert")).explain("x" * 5000).words == ["x" * 5000]
    with pytest.raises(ValueError, match=r"first word .* 5,000 characters"):
        Explainer(tiny_folder("roberta")).explain("x" * 5000)


def test_a_typed_special_token_is_ordinary_text(tiny_folder):
    first, second = Explainer(tiny_folder()).logits(["[SEP]", "[ sep ]"])
    assert first == pytest.approx(second, abs=1e-5)


def test_more_words_than_the_limit_are_refused():
    with pytest.raises(ValueError, match="at most 1,024"):
        Explainer(sentiment, max_tokens=5000).explain("word " * 1025)
