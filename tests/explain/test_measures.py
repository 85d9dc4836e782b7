import math

import numpy as np
import pandas as pd
import pytest

from explain import Explainer, plausibility, to_frame
from explain.methods.registry import working_order
from tests.explain.games import REVIEW, Spy, sentiment


@pytest.mark.parametrize("target", ["0", "1"])
def test_faithfulness_follows_its_definition(target):
    words = f"{REVIEW} {REVIEW} great funny slow film a b".split()
    scores = np.random.default_rng(0).normal(size=30)
    explainer = Explainer(sentiment)
    found = explainer.from_scores(" ".join(words), scores, method="mine", target=target)

    def lost(kept):
        texts = [" ".join(words), " ".join(words[i] for i in sorted(kept))]
        return np.subtract(*sentiment(texts)[:, int(target)])

    tops = [set(np.argsort(-scores)[: math.ceil(k * 30 / 100)]) for k in (1, 5, 10, 20, 50)]
    measured = explainer.faithfulness(found)
    assert measured.sufficiency == pytest.approx(np.mean([lost(top) for top in tops]))
    assert measured.comprehensiveness == pytest.approx(
        np.mean([lost(set(range(30)) - top) for top in tops])
    )


def test_plausibility_of_a_worked_example():
    found = Explainer(sentiment).from_scores("a b c d", [4, 3, 2, -1], method="mine")
    assert plausibility(found, [True, False, True, False]) == pytest.approx(((1 + 2 / 3) / 2, 0.5))
    for marks, cause in [([0] * 4, "no word is marked"), ([1], "4 words"), ([0, 2, 0, 0], "true")]:
        with pytest.raises(ValueError, match=cause):
            plausibility(found, marks)


@pytest.mark.parametrize(
    ("text", "rationale", "marked"),
    [
        ("a fine film", "a *fine* *film*", "011"),
        ("a fine film", "*a fine* film", "110"),
        ("a 5* *film*", "a *5** *film*", "010"),
        ("a<br />fine &amp; b", "a<br />*fine* &amp; b", "0100"),
        ("房间很大但是", "房间*很大*但是", "010"),
        ("a b c d e f", "[0, 1, 0, 0, 0, 1]", "0100"),
        (("a b c d", "e f"), "a *b* c d *e* f", "0110"),
    ],
)
def test_a_rationale_is_read_up_to_the_cut(text, rationale, marked):
    found = Explainer(sentiment, max_tokens=4).marked(text, rationale)
    assert found == [each == "1" for each in marked]


@pytest.mark.parametrize(
    ("rationale", "cause"),
    [
        ("a *dull* film", "differs"),
        ("a *fine", "closes"),
        ("[0, 1]", "2 marks"),
        ("[2]", "position"),
    ],
)
def test_a_rationale_of_another_text_is_refused(rationale, cause):
    with pytest.raises(ValueError, match=cause):
        Explainer(sentiment).marked("a fine film", rationale)


def test_a_target_turns_the_scores_and_leaves_the_prediction():
    explainer = Explainer(sentiment, labels=["bad", "good"])
    usual, other = (explainer.explain("great slow", "loo", target=each) for each in (None, "bad"))
    assert other.scores == pytest.approx([-score for score in usual.scores])
    assert (other.predicted_label, other.confidence) == ("good", usual.confidence)
    assert other.target_confidence == pytest.approx(1 - usual.confidence)
    assert other.confidence_after == pytest.approx(sentiment(["slow"])[0, 1])
    assert other.record(dataset="d", model="m", gold_label="bad").target == "bad"
    with pytest.raises(ValueError, match="target must be one of bad, good"):
        explainer.explain("great", target="fine")


def test_many_texts_become_one_row_a_word_in_order(capsys):
    explainer, texts = Explainer(sentiment), pd.Series(["great slow", "dull"], index=[7, 3])
    found = explainer.explain_all(texts, "lime", samples=20, seed=1)
    assert found == [explainer.explain(text, "lime", samples=20, seed=1) for text in texts]
    assert "2/2" in capsys.readouterr().err
    frame = to_frame(found)
    assert frame[["explanation", "word", "important"]].to_numpy().tolist() == [
        [0, "great", True],
        [0, "slow", False],
        [1, "dull", True],
    ]
    assert frame.score.tolist() == found[0].scores + found[1].scores


def test_two_columns_are_pairs():
    explainer = Explainer(lambda pairs: [[0.4, 0.6]] * len(pairs))
    found = explainer.explain_all(pd.DataFrame({"a": ["x y"], "b": ["z"]}), "loo")
    assert to_frame(found).part.tolist() == [0, 0, 1]


def test_a_bad_text_is_named_before_any_work():
    spy = Spy()
    with pytest.raises(ValueError, match=r"position 1: .*not float"):
        Explainer(spy).explain_all(["good", np.nan], "loo")
    assert not spy.calls


def test_the_work_order_that_earlier_runs_resume_in_is_kept():
    assert working_order(["random", "ss", "lime", "loo"]) == ["loo", "lime", "ss", "random"]
