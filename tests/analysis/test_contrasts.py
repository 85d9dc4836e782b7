import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis import Contrast, accuracy, contrasts, regression
from tests.analysis.tables import one, study, table


def test_the_primary_contrast_is_uncorrected_and_the_rest_follow_holm():
    result = contrasts(study(effect=0.15), Contrast("q1", "loo", "ss"))
    primary, rest = result.iloc[0], result.iloc[1:].sort_values("p")
    assert (primary["first"], primary["primary"], primary["p_holm"]) == ("loo", True, primary["p"])
    assert primary["difference"] < 0
    # Both methods have Q1's keys, so its net contrast is the primary test again.
    rest = rest.query("not (question == 'q1' and measure == 'net')")
    holm = np.maximum.accumulate(rest["p"] * np.arange(len(rest), 0, -1)).clip(upper=1)
    assert rest["p_holm"].tolist() == pytest.approx(holm.tolist())


@pytest.mark.parametrize("pair", [("SS", "LOO"), ("LOO", "SS")])
def test_the_primary_contrast_can_be_named_as_the_report_prints_it(pair):
    row = one(contrasts(study(), Contrast("q1", *pair)), primary=True)
    assert (row["first"].upper(), row["second"].upper()) == pair


def test_a_net_contrast_subtracts_each_sides_baseline():
    frame = study(datasets=2)
    pooled = accuracy(frame, by=["method"]).query("question == 'q3'")
    loo, ss = pooled["accuracy"] - pooled["baseline"]
    row = one(contrasts(frame), question="q3", measure="net")
    assert row["difference"] == pytest.approx(ss - loo)


def test_always_saying_yes_wins_q3_but_gains_nothing_net_of_the_baseline():
    frame = study().assign(q3="yes", confidence_after=0.99)
    result = contrasts(frame).query("first == 'q3'").set_index("measure")["first_value"]
    assert result.to_dict() == {"accuracy": 1, "net": 0}


def test_the_control_gives_a_yes_rate_and_stays_out_of_q3_against_q1():
    frame = study(methods=3)
    yes = frame["q3"].eq("yes").groupby(frame["method"]).mean()
    result = contrasts(frame)
    row = one(result, first="ss", second="random", measure="yes_rate")
    assert row["difference"] == pytest.approx(yes["ss"] - yes["random"])
    assert one(result, primary=True)["first_n"] == 300


def test_a_dataset_that_only_one_method_has_does_not_count_for_it():
    shared = [{"method": m, "q1": a} for m in ("loo", "ss") for a in ("positive", "negative")]
    frame = table(*shared, *[{"method": "ss", "dataset": "easy"}] * 10)
    assert one(contrasts(frame), question="q1", measure="accuracy")["difference"] == 0


def test_the_regression_is_the_two_way_clustered_logit():
    frame = study(effect=0.1, datasets=3)
    frame["y"] = 1 * (frame["q1"] == frame["predicted_label"])
    groups = np.column_stack([pd.factorize(frame[c])[0] for c in ("text_id", "participant")])
    fit = smf.logit("y ~ method + dataset", frame).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": groups}, use_t=True
    )
    row = one(regression(frame), question="q1")
    assert row["odds_ratio"] == pytest.approx(np.exp(fit.params["method[T.ss]"]))
    assert row["p"] == pytest.approx(fit.pvalues["method[T.ss]"], rel=1e-4)


@pytest.mark.parametrize("fields", [("q2", "a", "b"), (None, "loo", "ss"), ("q1", "ss", "SS")])
def test_a_contrast_that_compares_nothing_is_refused(fields):
    with pytest.raises(ValueError, match=r"question|differ"):
        Contrast(*fields)
