"""Effects, splits, the family and equivalence, against recounts with pandas and statsmodels."""

import tomllib
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

import analysis
from analysis.answers.checking import check_answers
from analysis.measuring.cautions import cautions
from analysis.measuring.planned import expected, planned_tests
from analysis.measuring.results import Results
from analysis.report import notes
from benchmarks import effect_coverage, mixed_design
from benchmarks.mixed_design import MixedDesign
from protocols import as_meant, protocol_from
from tests.analysis.experiment.samples import LABEL, asking, simulated
from tests.analysis.tables import one

FINAL = {"question": "final"}
ADVICE = Path(__file__).parents[2] / "studyapp" / "advice_protocol.toml"


@pytest.fixture(scope="module")
def answers():
    """Unbalanced, so that weighting cells equally differs from pooling answers."""
    table = MixedDesign(20, 8).answers(np.random.default_rng(0))
    is_lost = np.random.default_rng(1).random(len(table)) < 0.4
    return table[
        ~(is_lost & table["factor:reason"].eq("given") & table["factor:forcing"].eq("wait"))
    ]


def finals(answers):
    rows = answers[answers["question"].eq("final")]
    return rows.rename(columns=lambda name: name.removeprefix("factor:")).assign(
        right=1.0 * rows["answer"].eq(rows["gold_label"]),
        advice=rows["predicted_label"].eq(rows["gold_label"]),
    )


def interaction(rows):
    means = (
        rows.groupby(["reason", "advice", "forcing"])["right"].mean().groupby(level=[0, 1]).mean()
    )
    return means["given", True] - means["none", True] - means["given", False] + means["none", False]


def test_effects_are_the_coefficients_of_a_saturated_regression(answers):
    effects = ["reason", "forcing", ["reason", "forcing"]]
    protocol = mixed_design.protocol(secondary=[FINAL | {"effect": e} for e in effects])
    rows = finals(answers)
    coded = rows.assign(r=rows["reason"].eq("given") - 0.5, f=rows["forcing"].eq("wait") - 0.5)
    found = analysis.comparisons(answers, protocol)
    assert found["difference"].tolist() == pytest.approx(
        smf.ols("right ~ r * f", coded).fit().params[1:].tolist()
    )
    assert found[["effect", "first", "second"]].to_numpy().tolist() == [
        ["reason", "given", "none"],
        ["forcing", "wait", "none"],
        ["reason:forcing", "given:wait", "none:none"],
    ]
    assert (found["first_value"] - found["second_value"]).tolist() == pytest.approx(
        found["difference"].tolist()
    )
    assert found["p_holm"].tolist() == pytest.approx(multipletests(found["p"], method="holm")[1])


def test_a_split_s_interaction_has_the_jackknife_and_the_one_sided_tests_of_a_recount(answers):
    rows = finals(answers).reset_index()
    whole = interaction(rows)

    def one_way(clusters):
        shifts = [interaction(rows[clusters != each]) - whole for each in clusters.unique()]
        return (len(shifts) - 1) * np.mean(np.square(shifts))

    cells = rows.groupby(["reason", "advice", "forcing"])["right"]
    by_answer = ((rows["right"] - cells.transform("mean")) / (cells.transform("size") - 1) / 2) ** 2
    text, person = one_way(rows["text_id"]), one_way(rows["participant"])
    se = np.sqrt(max(text + person - (len(rows) - 1) * by_answer.mean(), text, person))
    df = rows.groupby(["reason", "advice", "forcing"])["text_id"].nunique().min() - 1

    entry = FINAL | {"effect": ["reason", "advice_right"], "margin": 0.4}
    found = analysis.comparisons(answers, mixed_design.protocol(primary=entry)).iloc[0]
    assert (found["first"], found["second"], found["primary"]) == ("given:true", "none:false", True)
    assert (found["low"], found["high"]) == pytest.approx(stats.t.interval(0.95, df, whole, se))
    one_sided = stats.t.sf((whole + 0.4) / se, df), stats.t.cdf((whole - 0.4) / se, df)
    assert found["p_equivalence"] == found["p_equivalence_holm"] == pytest.approx(max(one_sided))


def test_splits_add_rows_to_the_measures_and_pool_no_factor(answers):
    found = analysis.measures(answers, mixed_design.protocol(by=["advice_right", "gold"]))
    final = found[found["question"].eq("final") & found["measure"].eq("accuracy")]
    rows = finals(answers).assign(condition=lambda r: r["reason"] + "." + r["forcing"])
    recounts = {"advice_right": rows["advice"].map({True: "true", False: "false"})}
    recounts |= {"gold": rows["gold_label"], "": rows["gold_label"].str[:0]}
    for by, values in recounts.items():
        own = final[final["by"].eq(by)].set_index(["condition", "value"])["estimate"]
        assert own.to_dict() == pytest.approx(
            rows.groupby(["condition", values])["right"].mean().to_dict()
        )
    assert set(final.loc[final["by"].eq("gold"), "baseline"]) == {1}
    assert set(found.loc[found["measure"].eq("over_reliance"), "value"]) & {"true", "false"} == {
        "false"
    }


def test_with_factors_the_family_is_main_effects_and_interactions_and_the_rest_explores(answers):
    protocol = mixed_design.protocol(primary={"measure": "over_reliance", "effect": "reason"})
    family, rest = analysis.comparisons(answers, protocol), analysis.exploratory(answers, protocol)
    assert set(family["effect"]) == {"reason", "forcing", "reason:forcing"}
    assert set(family["question"]) == {"first", "final", "sure", "trust"}
    assert family.loc[family["question"].eq("trust"), "effect"].tolist() == ["forcing"]
    assert len(family) == len(planned_tests(as_meant(protocol), expected(protocol, []))) == 28
    assert set(rest["measure"]) - set(family["measure"]) == {
        "seconds",
        "brier",
        "overconfidence",
        "timed_out",
    }
    assert set(rest["question"]) - set(family["question"]) == {
        f"trust.{row}" for row in mixed_design.STATEMENTS
    }
    accuracy = rest[rest["question"].eq("final") & rest["measure"].eq("accuracy")]
    assert accuracy["effect"].tolist() == [""] * 6
    assert "p_holm" not in rest
    assert rest["note"].str.contains("uncorrected").all()


def test_an_exploratory_comparison_has_the_interval_that_it_would_have_if_declared(answers):
    pair = {"first": "given.none", "second": "none.none"}
    declared = analysis.comparisons(answers, mixed_design.protocol(primary=FINAL | pair)).iloc[0]
    table = analysis.exploratory(answers, mixed_design.protocol())
    found = one(table, measure="accuracy", question="final", **pair)
    for figure in ("difference", "low", "high", "p"):
        assert found[figure] == pytest.approx(declared[figure], rel=1e-9)


def test_someone_at_two_levels_of_a_factor_between_people_draws_a_note(answers):
    def said(table):
        protocol = mixed_design.protocol()
        return " ".join(notes.design(Results(check_answers(table, protocol), protocol)))

    slipped = answers.copy()
    slipped.loc[slipped["participant"].eq("p0").idxmax(), "factor:forcing"] = "wait"
    assert "show 1 participant in several" in said(slipped)
    assert "in several" not in said(answers)


def test_a_protocol_without_the_new_keys_keeps_its_family_when_times_are_recorded():
    answers, protocol = simulated(asking(LABEL), texts=4, raters=3)
    timed = answers.assign(seconds=np.arange(len(answers)) % 7)
    found = analysis.comparisons(timed, protocol)
    pd.testing.assert_frame_equal(found, analysis.comparisons(answers, protocol))
    assert "effect" not in found
    assert "seconds" in set(analysis.exploratory(timed, protocol)["measure"])


def crossed(phase=None, levels=None, **plan):
    """Two factors between people, and the one question `q`."""
    main = {"name": "main", "items": 4, "screens": [{"show": ["text", "prediction"], "ask": ["q"]}]}
    phases = [main | (phase or {}), main | {"name": "practice", "scored": False}]
    factors = {"f": {"levels": levels or {"a": {}, "b": {}}}, "g": {"levels": {"x": {}, "y": {}}}}
    table = {"factors": factors, "phases": phases, "questions": {"q": LABEL}}
    return protocol_from(table | {"analysis": plan})


def results_of(protocol, right_by_condition, **columns):
    """Two people a condition answer four texts, and get the first so many right."""
    rows = pd.DataFrame(
        {
            "participant": f"{name}{n}",
            "condition": name,
            "text_id": f"t{text}",
            "gold_label": "good",
        }
        | {"answer": "good" if text < right else "bad", "labels": '["good", "bad"]'}
        | {key: value(name, text) for key, value in columns.items()}
        for (name, right), n, text in product(right_by_condition.items(), range(2), range(4))
    ).assign(phase="main", question="q")
    return Results(check_answers(rows, protocol), protocol)


def test_a_cell_that_lacks_the_measure_by_design_is_dropped_from_both_sides():
    protocol = crossed(
        {"conditions": ["a.x", "b.x", "b.y"]}, primary={"question": "q", "effect": "f"}
    )
    results = results_of(protocol, {"a.x": 1, "b.x": 2, "b.y": 4})
    assert results.comparisons[["effect", "difference"]].to_numpy().tolist() == [
        ["f", 0.25],
        ["g", 0.5],
    ]
    assert not cautions(results)


def test_any_other_empty_cell_gives_no_estimate_and_a_caution():
    results = results_of(
        crossed(primary={"question": "q", "effect": "f"}), {"a.x": 1, "b.x": 2, "b.y": 4}
    )
    assert results.comparisons["difference"].isna().tolist() == [True] * 3
    (caution,) = cautions(results)
    assert "no estimate" in caution
    assert "“a.y”" in caution


def test_advice_that_is_always_right_by_design_has_no_over_reliance_to_miss():
    levels = {"a": {"prediction": "column:right"}, "b": {"prediction": "column:wrong"}}
    protocol = crossed(
        levels=levels, reliance={"final": "q"}, primary={"measure": "over_reliance", "effect": "g"}
    )
    right = {"a.x": 4, "a.y": 4, "b.x": 3, "b.y": 1}
    results = results_of(
        protocol, right, predicted_label=lambda name, _: "good" if "a" in name else "bad"
    )
    assert results.comparisons["difference"][0] == 0.5
    assert not cautions(results)


def test_a_primary_effect_that_the_answers_make_several_contrasts_is_corrected():
    protocol = crossed(primary={"question": "q", "effect": "column:size"}, secondary=[])
    right = dict.fromkeys(protocol.conditions, 2)
    results = results_of(
        protocol, right, **{"column:size": lambda _, text: [10, 9, 100, 100][text]}
    )
    found = results.comparisons[["first", "second", "difference", "primary"]]
    assert found.to_numpy().tolist() == [["10", "9", 0, False], ["100", "9", -1, False]]
    assert "must be one contrast" in cautions(results)[0]
    with pytest.raises(ValueError, match="no column:size"):
        results_of(protocol, right)


def test_a_split_that_people_chose_is_taken_where_they_could_choose_and_shows_no_cause():
    table = tomllib.loads(ADVICE.read_text())
    entries = [FINAL | {"effect": "revealed"}, FINAL | {"effect": "answer:used"}]
    protocol = protocol_from(table | {"analysis": {"secondary": entries}})
    rows = []
    for (name, _), n in product(protocol.conditions.items(), range(2)):
        person = {"participant": f"{protocol.group_of(name)}{n}", "condition": name}
        for text in range(4):
            is_pressed = "demand" in name and text < 2
            answer = "A" if is_pressed or (n and text == 3) else "B"
            trial = {"phase": "main", "question": "final", "text_id": text, "gold_label": "A"}
            rows.append(person | trial | {"answer": answer, "revealed": is_pressed})
        if name.startswith("none"):
            rows.append(
                person | {"phase": "survey", "question": "used", "answer": ["no", "yes"][n]}
            )
    answers = pd.DataFrame(rows).assign(labels='["A", "B"]')
    results = Results(check_answers(answers, protocol), protocol)
    assert results.comparisons["difference"].tolist() == pytest.approx([1 - 0.25, 0.25])
    revealed = results.measures[results.measures["measure"].eq("revealed")]
    assert revealed.set_index("condition")["estimate"].to_dict() == {
        "none.demand": 0.5,
        "given.demand": 0.5,
    }
    assert sum("does not show a cause" in caution for caution in cautions(results)) == 2


def test_the_benchmark_s_short_cut_finds_what_the_analysis_does():
    design = MixedDesign(20, 2)
    found = analysis.comparisons(
        design.answers(np.random.default_rng(3)), effect_coverage.declaring()
    )
    trials = design.trials(np.random.default_rng(3))
    for name, row in zip(effect_coverage.ENTRIES, found.itertuples(), strict=True):
        if row.question != "trust":
            samples = effect_coverage.samples(name, trials, np.zeros((len(trials), 1)))
            quick = effect_coverage.signed_sum(samples, (-np.inf, np.inf))
            assert (quick.value, quick.p) == pytest.approx((row.difference, row.p)), name


@pytest.mark.full
def test_each_new_kind_of_estimate_covers_and_equivalence_is_seldom_false():
    found = effect_coverage.measure(MixedDesign(), runs=2000)
    assert not [(name, miss) for name in found for miss in effect_coverage.misses(found[name])]
