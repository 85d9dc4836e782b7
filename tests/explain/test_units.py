import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explain import Explainer
from tests.explain.games import Spy, sentiment


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({}, "房间|很大|但是|太|吵"),
        ({}, "ดี|แต่|ช้า"),
        ({}, "😍房间|很大，|但是|“iPhone”|太|吵。"),
        ({}, "コーヒー|が|好き|です。"),
        ({}, "don't |re-use |a.b/c |좋은 |방입니다"),
        ({"word_pattern": r"\S+"}, "房间很大但是太吵"),
        ({"word_pattern": r"\w"}, "ดี|แ|ต่|ช้|า"),
        ({"word_pattern": r"\S"}, "ดี|แ|ต่"),
        ({"word_pattern": r"\w+"}, "किताब |cafe\u0301s"),
        ({"unit": "character"}, "ต่|👨‍👩‍👧 |e\u0301|!"),
        ({"unit": "sentence"}, "Mr. Li 😍 it. |Did you? |很好。|太吵！"),
    ],
)
def test_a_text_is_divided_where_a_reader_would(setting, words):
    found = Explainer(sentiment, **setting).words(words.replace("|", ""))
    assert found == [word.strip() for word in words.split("|")]


def test_a_deletion_adds_no_space():
    spy = Spy()
    Explainer(spy).explain("房间很大但是太吵", "loo")
    assert "房间但是太吵" in spy.texts
    assert not any(" " in text for text in spy.texts)


FRAGMENTS = ["房间", "很", "大", "，", "“", "ดี", "แต่", "a", "e\u0301", " ", ". ", "😍"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=16).map("".join),
    st.sampled_from(["word", "sentence", "character"]),
)
def test_units_cover_the_text_and_never_part_a_letter_from_its_marks(text, unit):
    explainer = Explainer(sentiment, unit=unit, max_tokens=5)
    cut, units = explainer.prepare(text), explainer.words(text)
    assert explainer.prepare(cut) == cut
    assert "".join(units).replace(" ", "") == cut.replace(" ", "")
    assert not any(unicodedata.category(each[0]).startswith("M") for each in units)


def test_a_pattern_cannot_go_with_another_unit():
    with pytest.raises(ValueError, match="word_pattern finds words"):
        Explainer(sentiment, unit="sentence", word_pattern=r"\w")
