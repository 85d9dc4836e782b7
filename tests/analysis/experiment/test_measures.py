import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

from analysis import accuracy, comparisons, contrasts, measures, people
from benchmarks.experiment_coverage import two_arms
from protocols import builtin, five_questions
from tests.analysis.experiment.samples import LABEL, asking, rows, simulated
from tests.analysis.tables import answers_of, one, study


def margin(frame, statistic, clusters):
    """Of the two-way jackknife's 95% interval, from really deleting each cluster in turn."""
    variances, texts, persons = [], frame["text_id"], frame["participant"]
    for cluster in (texts.to_numpy(), persons.to_numpy(), (texts + persons).to_numpy()):
        left = np.array([statistic(frame[cluster != c]) for c in set(cluster)])
        variances.append((len(left) - 1) * np.mean((left - statistic(frame)) ** 2))
    text, person, both = variances
    return stats.t.ppf(0.975, clusters - 1) * max(text + person - both, text, person) ** 0.5


def test_accuracy_stands_beside_the_best_constant_answer_and_the_model():
    frame = rows("good", "bad", {"answer": "bad", "gold_label": "bad"}, "good", "")
    row = one(measures(frame, asking(LABEL)), measure="accuracy")
    assert [row[name] for name in ("n", "estimate", "baseline", "model_accuracy")] == [
        *(4, 0.75, 0.75, 0.25)
    ]


def test_excluded_answers_and_unscored_phases_do_not_count():
    frame, protocol = simulated("decision", texts=20, raters=3)
    frame["exclusion_reason"] = np.where(frame["participant"] == "p0", "too fast", "")
    found = measures(frame, protocol)
    assert "practice" not in set(found["phase"])
    assert one(found, measure="accuracy", question="final", condition="alone")["n"] == 2 * 18


def test_reliance_follows_its_definitions():
    # gold, model, first, final
    trials = [
        "ggbg",
        "ggbb",
        "ggbb",
        "gggg",
        "gbgg",
        "gbgg",
        "gbgg",
        "gbgb",
        "gbbb",
        "ggbg",
        "gggb",
    ]
    word = {"g": "good", "b": "bad"}
    frame = rows(
        *(
            {"participant": "p", "text_id": n, "condition": "advice", "question": question}
            | {"gold_label": word[t[0]], "predicted_label": word[t[1]], "answer": word[t[place]]}
            for n, t in enumerate(trials)
            for question, place in (("first", 2), ("final", 3))
        )
    )
    expected = {"accuracy": 6 / 11, "agreement": 5 / 11, "over_reliance": 2 / 5}
    expected |= {"under_reliance": 3 / 6, "switch": 3 / 8, "rair": 2 / 4, "rsr": 3 / 4}
    for table in (measures, people):
        found = table(frame, builtin("decision")).query("question == 'final'")
        assert found.set_index("measure")["estimate"].to_dict() == pytest.approx(expected)


def test_a_difference_in_gain_has_the_jackknifes_interval():
    frame, protocol = simulated("simulation", texts=20, raters=3)
    frame = frame[frame["condition"] != "loo"]
    frame = frame.assign(right=frame["answer"] == frame["predicted_label"])
    right, ss, after = (
        x.to_numpy()
        for x in (frame["right"], frame["condition"] == "ss", frame["phase"] == "after")
    )
    frame = frame.assign(place=range(len(frame)))

    def gap(f):
        at = f["place"].to_numpy()
        means = [right[at][(ss[at] == c) & (after[at] == p)].mean() for c in (1, 0) for p in (1, 0)]
        return means[0] - means[1] - means[2] + means[3]

    row = one(comparisons(frame, protocol), primary=True)
    assert (row["measure"], row["phase"]) == ("gain", "after")
    assert row["high"] == pytest.approx(gap(frame) + margin(frame, gap, 3))


def test_overlap_is_the_mean_f1_of_pairs_with_the_jackknifes_interval():
    frame, protocol = simulated(asking({"type": "words"}, {"a": {}}, items=3), texts=6, raters=4)
    frame = frame.iloc[1:]

    def f1(a, b):
        a, b = set(json.loads(a)), set(json.loads(b))
        return 2 * len(a & b) / (len(a) + len(b)) if a | b else 1

    def overlap(f):
        pairs = combinations(zip(f["text_id"], f["answer"], strict=True), 2)
        return np.mean([f1(a[1], b[1]) for a, b in pairs if a[0] == b[0]])

    found = measures(frame, protocol).set_index("measure")
    assert found.loc["overlap", "estimate"] == pytest.approx(overlap(frame))
    assert found.loc["overlap", "high"] == pytest.approx(overlap(frame) + margin(frame, overlap, 6))
    with_top = np.mean([f1(answer, "[0, 1, 2]") for answer in frame["answer"]])
    assert found.loc["overlap:loo", "estimate"] == pytest.approx(with_top)


def test_a_question_after_each_block_is_the_paired_t_test():
    frame, protocol = simulated(two_arms("amount", "mean", "within", per_block=True), texts=20)
    by_person = frame.pivot(index="participant", columns="condition", values="answer").astype(float)
    expected = stats.ttest_rel(by_person["b"], by_person["a"]).pvalue
    assert one(comparisons(frame, protocol), primary=True)["p"] == pytest.approx(expected)


def test_each_option_of_several_has_its_own_share():
    question = {"type": "choice", "options": ["x", "y", "z"], "several": True}
    found = measures(rows('["x", "y"]', '["x"]'), asking(question))
    assert found["estimate"].tolist() == [1, 0.5, 0]


@pytest.mark.parametrize(("pair", "difference"), [(("loo", "ss"), 0.25), (("ss", "loo"), -0.25)])
def test_a_preference_is_the_first_methods_share_minus_the_seconds(pair, difference):
    primary = {"measure": "preference", "question": "q", "first": pair[0], "second": pair[1]}
    protocol = asking(
        {"type": "side"}, {"a": {"explanation": ["loo", "ss"]}}, analysis={"primary": primary}
    )
    frame = rows("loo", "LOO", "ss", "tie")
    assert one(measures(frame, protocol), measure="preference")["estimate"] == 0.25
    row = one(comparisons(frame, protocol))
    assert (row["first"], row["primary"], row["difference"]) == (pair[0], True, difference)


def test_the_primary_is_uncorrected_and_the_rest_are_one_family_against_the_control():
    found = comparisons(*simulated("decision", follows={"advice": 0.8, "explained": 0.8}))
    primary, rest = found.iloc[0], found.iloc[1:].sort_values("p")
    assert [primary[name] for name in ("first", "second", "p_holm")] == [
        *("explained", "advice", primary["p"])
    ]
    assert set(rest.query("question != 'trust'")["second"]) == {"alone"}
    assert one(rest, question="trust")["second"] == "advice"
    holm = np.maximum.accumulate(rest["p"] * np.arange(len(rest), 0, -1)).clip(upper=1)
    assert rest["p_holm"].tolist() == pytest.approx(holm.tolist())


def test_the_two_shares_of_a_yes_no_question_are_one_test():
    protocol = asking({"type": "choice", "options": ["yes", "no"]}, items=20)
    found = comparisons(*simulated(protocol, levels={("main", "q", "b"): 0.65}))
    assert len(found) == 2
    assert found["p_holm"].tolist() == pytest.approx(found["p"].tolist())


def test_no_interval_goes_beyond_what_is_possible():
    frame, protocol = simulated("decision", texts=20, raters=2)
    found = comparisons(frame, protocol)
    most = found["question"].map({"sure": 4, "trust": 4, "age": 92}).fillna(1)
    assert (
        found[["low", "high"]].abs().max(axis="columns").dropna() <= most[found["p"].notna()]
    ).all()
    assert (found["high"] == most).any()


def test_the_five_questions_give_the_same_figures_in_either_layout():
    frame = study(methods=3, effect=0.1)
    answers = answers_of(frame)
    primary = {"question": "q1", "first": "ss", "second": "random"}
    protocol = five_questions({}, items=10, practice=False, primary=primary)
    figures = ["low", "high", "baseline"]
    found = one(measures(answers, protocol), measure="accuracy", question="q3", condition="ss")
    expected = one(accuracy(frame, by=["method"]), question="q3", method="ss")
    assert [found[name] for name in figures] == pytest.approx([expected[name] for name in figures])
    found, expected = comparisons(answers, builtin("uncertainty")), contrasts(frame)
    assert_frame_equal(found[["first", "p_holm"]], expected[["first", "p_holm"]])
    assert one(comparisons(answers, protocol), primary=True)["second"] == "random"


def test_the_five_questions_need_only_their_keys():
    frame = answers_of(study())
    rose = frame["confidence_after"] > frame["confidence"]
    bare = frame.drop(columns=["confidence", "confidence_after", "model", "dataset"])
    found = comparisons(
        bare.assign(key=pd.Series(np.where(rose, "yes", "no"))), builtin("uncertainty")
    )
    expected = one(contrasts(study()), primary=True)
    assert one(found, primary=True)["p"] == pytest.approx(expected["p"])
