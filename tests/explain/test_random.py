from collections import Counter

import pytest

from explain import Explainer
from tests.explain.games import REVIEW, sentiment


@pytest.mark.parametrize("counts", [(3, 3), (1, 2), (5, 0), (0, 0), (6, 6)])
def test_it_shows_as_many_words_as_asked(counts):
    found = Explainer(sentiment).explain(REVIEW, "random", counts=counts)
    assert (len(found.important), len(found.uncertain)) == counts
    assert found.std_errors is None


def test_a_short_text_is_shared_between_the_two_kinds():
    found = Explainer(sentiment).explain("warm but slow", "random")
    assert (len(found.important), len(found.uncertain)) == (2, 1)


def test_under_one_seed_every_position_is_equally_likely():
    explainer = Explainer(sentiment)
    runs = (explainer.explain(f"a b c text{n}", "random", counts=(1, 1)) for n in range(200))
    positions = Counter(run.uncertain[0] for run in runs)
    assert all(30 < positions[position] < 70 for position in range(4))


def test_more_highlights_than_words_are_refused():
    with pytest.raises(ValueError, match=r"2 \+ 2 words of a text that has 3"):
        Explainer(sentiment).explain("warm but slow", "random", counts=(2, 2))
