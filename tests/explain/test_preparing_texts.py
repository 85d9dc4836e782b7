import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from explain import Explainer
from tests.explain.games import Spy, sentiment


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("Good.<br /><br />Bad.<BR>", "Good. Bad."),
        ("fish &amp; chips &#8212; &quot;yes&quot;", 'fish & chips — "yes"'),
        ("twice &amp;amp; escaped", "twice & escaped"),
        ('<a href="x">un<i>real</i></a>', "unreal"),
        ("\ufeff  a\t\r\nb\u00a0c\x00d ", "a b c d"),
        ("&lt;script&gt;x&lt;/script&gt;", "<script>x</script>"),
    ],
)
def test_markup_becomes_plain_text(raw, plain):
    assert Explainer(sentiment).prepare(raw) == plain


@pytest.mark.parametrize(
    "text", ["<script>alert(1)</script>", "a<b and c>d <3", "?a=1&copy=2 AT&T; &notit;", "</s>"]
)
def test_what_only_looks_like_markup_stays(text):
    assert Explainer(sentiment).prepare(text) == text


FRAGMENTS = ["&", "amp;", "lt;", "gt;", "#32;", "<", ">", "b", "br", "/", " ", "\n", "é", "."]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20), st.sampled_from([r"\S+", r"\w+", "."]))
def test_preparing_twice_changes_nothing(fragments, pattern):
    explainer = Explainer(sentiment, max_tokens=4, word_pattern=pattern)
    once = explainer.prepare("x" + "".join(fragments))
    assert explainer.prepare(once) == once


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_the_cut_keeps_every_whole_word_that_fits(tiny_folder, architecture):
    tokenizer = AutoTokenizer.from_pretrained(tiny_folder(architecture))
    words = ["the", "unbelievable", "plot", "drags,", "sadly"] * 20
    kept = Explainer(tiny_folder(architecture), max_tokens=40).words(" ".join(words))
    assert kept == words[: len(kept)]
    assert len(tokenizer(" ".join(kept)).input_ids) <= 40
    assert len(tokenizer(" ".join(words[: len(kept) + 1])).input_ids) > 40


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_max_tokens_stops_at_the_models_own_limit(tiny_folder, architecture):
    explainer = Explainer(tiny_folder(architecture), max_tokens=9999)
    assert explainer.provenance["max_tokens"] == 512
    assert explainer.probabilities(["a " * 2000]).shape == (1, 2)


def test_a_deletion_never_pulls_in_words_past_the_cut():
    spy = Spy()
    Explainer(spy, max_tokens=3).explain("warm slow plot unseen", "loo")
    assert {word for text in spy.texts for word in text.split()} == {"warm", "slow", "plot"}


def test_another_word_pattern_deletes_words_and_keeps_what_lies_between():
    spy = Spy()
    explanation = Explainer(spy, word_pattern=r"\w").explain("很好，看", "loo")
    assert explanation.words == ["很", "好", "看"]
    assert {"好，看", "很，看", "很好，"} <= set(spy.texts)


def test_markup_nested_without_end_is_refused():
    with pytest.raises(ValueError, match="nested more than 10"):
        Explainer(sentiment).prepare("&" + "amp;" * 100_000)
