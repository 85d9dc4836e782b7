"""The newer measures, the figures beside them and their cautions, against recounts."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_auc_score

import analysis
from analysis.answers.checking import check_answers
from analysis.measuring.cautions import cautions
from analysis.measuring.results import Results
from benchmarks import mixed_design
from benchmarks.mixed_design import MixedDesign
from protocols import protocol_from

PROTOCOL = mixed_design.protocol()


@pytest.fixture(scope="module")
def answers():
    return MixedDesign(20, 10).answers(np.random.default_rng(0))


def results_of(answers, protocol=PROTOCOL):
    return Results(check_answers(answers, protocol), protocol)


@pytest.fixture(scope="module")
def results(answers):
    return results_of(answers)


def row_of(results, *names):
    return results.measures.set_index(["measure", "question", "condition"]).loc[names]


def in_one_cell(answers, question):
    cell = answers["factor:reason"].eq("given") & answers["factor:forcing"].eq("wait")
    return answers[cell & answers["question"].eq(question)]


def test_confidence_is_scored_as_scikit_learn_scores_it(answers, results):
    final = in_one_cell(answers, "final")
    right = final["answer"].eq(final["gold_label"]).to_numpy()
    sure = in_one_cell(answers, "sure")["answer"].astype(float).to_numpy() / 100
    brier = row_of(results, "brier", "sure", "given.wait")
    assert brier["estimate"] == pytest.approx(brier_score_loss(right, sure))
    assert brier["auc"] == pytest.approx(roc_auc_score(right, sure))
    over = row_of(results, "overconfidence", "sure", "given.wait")["estimate"]
    assert over == pytest.approx(sure.mean() - right.mean())
    accuracy, confidence = calibration_curve(right, sure, n_bins=10)
    bins = results.calibration.query("condition == 'given.wait'")
    assert bins["accuracy"].tolist() == pytest.approx(accuracy)
    assert bins["confidence"].tolist() == pytest.approx(confidence)
    assert brier["ece"] == pytest.approx(np.average(abs(accuracy - confidence), weights=bins["n"]))


def test_time_has_its_median_beside_it(answers, results):
    seconds, found = (
        in_one_cell(answers, "final")["seconds"],
        row_of(results, "seconds", "final", "given.wait"),
    )
    assert (found["estimate"], found["median"]) == pytest.approx((seconds.mean(), seconds.median()))


def test_a_grid_is_each_person_s_mean_after_reversing_with_alpha_beside_it(answers, results):
    rows = answers[
        answers["question"].str.startswith("trust") & answers["factor:forcing"].eq("wait")
    ]
    points = rows.pivot(index="participant", columns="question", values="answer").astype(float)
    assert row_of(results, "mean", "trust.wary", "wait")["estimate"] == points["trust.wary"].mean()
    points["trust.wary"] = 6 - points["trust.wary"]
    found, covariance = row_of(results, "mean", "trust", "wait"), points.cov().to_numpy()
    assert (found["n"], found["estimate"]) == pytest.approx((20, points.to_numpy().mean()))
    between = covariance[np.triu_indices(3, 1)].mean()
    assert found["alpha"] == pytest.approx(9 * between / covariance.sum())
    own = results.people.query("question == 'trust' and condition == 'wait'")
    assert own.set_index("participant")["estimate"].to_dict() == pytest.approx(
        points.mean(axis=1).to_dict()
    )


def test_age_is_described_and_never_tested(answers, results):
    ages = answers.loc[answers["question"].eq("age"), "answer"].astype(float)
    (found,) = results.sample.itertuples()
    assert (found.people, found.mean, found.sd) == pytest.approx((40, ages.mean(), ages.std()))
    assert "age" not in {*results.comparisons["question"], *results.exploratory["question"]}
    assert not cautions(results)


def test_a_wild_age_skips_and_timeouts_in_one_condition_each_get_a_caution(answers):
    table, waits = answers.copy(), answers["factor:forcing"].eq("wait")
    is_age = table["question"].eq("age")
    table.loc[table.index[is_age & waits][:18], "answer"] = ""
    table.loc[table.index[is_age & ~waits][0], "answer"] = "99999999"
    late = in_one_cell(table, "final").index[:50]
    table.loc[late, ["answer", "timed_out"]] = "", "true"
    results = results_of(table)
    timed_out, skipped, wild = cautions(results)
    assert "“final” timed out: 50 of 200 in “given.wait”" in timed_out
    assert "“age” were skipped: 18 of 20 in “wait” and 0 of 20 in “none”" in skipped
    assert "99,999,999" in wild
    assert row_of(results, "mean", "age", "none")["median"] < 70
    assert row_of(results, "accuracy", "final", "given.wait")["n"] == 150
    assert row_of(results, "brier", "sure", "given.wait")["n"] == 150
    assert row_of(results, "timed_out", "final", "given.wait")["estimate"] == 0.25


def test_reliance_leaves_out_and_counts_the_trials_without_advice(answers):
    table = answers.assign(
        predicted_label=answers["predicted_label"].mask(answers["text_id"].eq("t0"))
    )
    results, final = results_of(table), in_one_cell(table, "final").dropna(subset="predicted_label")
    found = row_of(results, "agreement", "final", "given.wait")
    assert found["estimate"] == pytest.approx(final["answer"].eq(final["predicted_label"]).mean())
    assert (found["n"], found["abstained"]) == (190, 10)
    assert row_of(results, "accuracy", "final", "given.wait")["n"] == 200
    assert "leaves out 40 trials" in cautions(results)[0]


def test_shares_of_points_give_accuracy_with_ties_brier_and_the_weight_on_advice():
    shares = {"prompt": "How likely?", "type": "probabilities", "key": "gold"}
    screens = [{"show": ["text"], "ask": ["first"]}, {"show": ["prediction"], "ask": ["final"]}]
    protocol = protocol_from(
        {
            "conditions": {"a": {}},
            "phases": [{"name": "main", "items": 5, "screens": screens}],
            "questions": {"first": shares, "final": shares},
            "analysis": {"reliance": {"initial": "first", "final": "final"}},
        }
    )
    trials = [
        ("A", (20, 80, 0), (60, 40, 0)),  # Half of the way.
        ("B", (0, 80, 20), (50, 50, 0)),  # Away from the advice, and a tie.
        ("A", (100, 0, 0), (100, 0, 0)),  # No way left to go.
        ("", (0, 0, 100), (0, 0, 100)),
        ("C", (100, 0, 0), (0, 0, 100)),
    ]
    rows = pd.DataFrame(
        {"text_id": text, "predicted_label": advice, "question": question}
        | {"answer": json.dumps(dict(zip("ABC", points, strict=True)))}
        for text, (advice, *given) in enumerate(trials)
        for question, points in zip(["first", "final"], given, strict=True)
    ).assign(participant="p", condition="a", phase="main", gold_label="a")
    found = analysis.measures(rows, protocol).query("question == 'final'").set_index("measure")
    assert found["estimate"].to_dict() == pytest.approx(
        {"accuracy": 2.5 / 5, "brier": (0.32 + 0.5 + 0 + 2 + 2) / 5, "weight_on_advice": 1.5 / 3}
    )
    assert found.loc["weight_on_advice", "abstained"] == 1
    with pytest.raises(ValueError, match="gold_label is always '0'"):
        analysis.measures(rows.assign(gold_label="0"), protocol)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"factor:reason": "gven"}, "line 2: factor:reason is 'gven'; the protocol has 'none' or"),
        ({"factor:reason": ""}, "line 2: has no level of `reason`"),
        ({"condition": "given.wait"}, "line 2: factor:reason is 'none', but condition is"),
        ({"timed_out": "late"}, "line 2: timed_out is 'late'; give true or false"),
        ({"question": "trust"}, "line 2: question is 'trust'; the protocol has .*'trust.wary'"),
    ],
)
def test_a_slip_in_a_new_column_is_refused_with_its_line(answers, change, message):
    with pytest.raises(ValueError, match=message):
        analysis.check_answers(answers.head(2).assign(**change), PROTOCOL)
