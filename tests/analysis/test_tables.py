import pytest

from analysis import accuracy, exclusions, majority, preference, ratings
from tests.analysis.tables import one, table


def test_the_keys_are_the_prediction_and_a_strict_rise_in_confidence():
    result = accuracy(table({"gold_label": "negative"}, {"confidence_after": 0.7}))
    assert result[["question", "correct", "n"]].to_numpy().tolist() == [["q1", 2, 2], ["q3", 1, 2]]


def test_the_baseline_is_the_best_constant_answer_within_each_dataset():
    negative = {"predicted_label": "negative"}
    frame = table({}, {}, negative, negative | {"dataset": "sst"}, negative | {"q1": None})
    assert one(accuracy(frame), dataset="imdb", question="q1")["baseline"] == pytest.approx(2 / 3)
    assert one(accuracy(frame, by=["method"]), question="q1")["baseline"] == 3 / 4


def test_tied_answers_share_an_items_point():
    answers = {"won": "aab", "lost": "abb", "half": "ab", "third": "abc", "none": "bbcca"}
    frame = table(*({"text_id": t, "q1": a} for t, given in answers.items() for a in given))
    frame = frame.assign(predicted_label="a", labels='["a", "b", "c"]')
    row = one(majority(frame), question="q1")
    assert (row["correct"], row["n"]) == (pytest.approx(1 + 1 / 2 + 1 / 3), 5)


def test_ratings_list_every_option_by_method_and_pooled():
    result = ratings(table({"q2": 1}, {"q2": 5, "method": "ss"}, {"q2": 5}, {"q2": None}))
    pooled = result.query("method == 'all' and question == 'q2'")
    assert pooled["count"].tolist() == [1, 0, 0, 0, 2]
    assert one(result, method="loo", question="q2", option=5)["mean"] == 3


def test_a_busy_participant_has_one_vote_in_the_preference_per_person():
    busy = [{"participant": "busy", "q5": answer} for answer in ("label", "label", "label", "both")]
    frame = table(*busy, {"q5": "uncertainty"})
    assert one(preference(frame), method="all", option="label")["share"] == 3 / 5
    row = one(preference(frame, per="person"), method="all", option="label")
    assert (row["share"], row["n"], row["wanted"]) == (0.375, 2, 0.625)


def test_excluded_annotations_leave_the_tables_and_are_counted_by_reason():
    out = {"excluded": True, "q1": "negative", "participant": "hasty"}
    reasons = ["too fast", "attention check; too fast", None]
    frame = table({"excluded": False}, *(out | {"exclusion_reason": r} for r in reasons))
    assert one(accuracy(frame), question="q1")["accuracy"] == 1
    assert one(accuracy(frame, with_excluded=True), question="q1")["accuracy"] == 1 / 4
    assert exclusions(frame).to_numpy().tolist() == [
        ["attention check", 1, 1],
        ["no reason given", 1, 1],
        ["too fast", 2, 1],
        ["any reason", 3, 1],
    ]
