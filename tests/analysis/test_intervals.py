import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from analysis import accuracy, confidence_change, contrasts, preference, ratings
from tests.analysis.tables import one, study, table


def jackknife_by_refitting(frame, statistic):
    """The margin of a 95% interval, and V, from really deleting each cluster in turn."""
    variances = []
    for cluster in (frame["text_id"].to_numpy(), frame["participant"].to_numpy(), frame.index):
        left = np.array([statistic(frame[cluster != c]) for c in set(cluster)])
        variances.append((len(left) - 1) / len(left) * ((left - statistic(frame)) ** 2).sum())
    text, person, row = variances
    v = max(text + person - row, text, person)
    t = stats.t.ppf(0.975, frame[["text_id", "participant"]].nunique().min() - 1)
    return t, v


def wilson(p, n, t):
    return proportion_confint(p * n, n, alpha=2 * stats.norm.sf(t), method="wilson")


@pytest.fixture(scope="module")
def frame():
    small = study(effect=0.1, texts=8)
    return small.assign(right=small["q1"] == small["predicted_label"])


def test_a_share_has_wilsons_interval_at_the_effective_size(frame):
    t, v = jackknife_by_refitting(frame, lambda f: f["right"].mean())
    p = frame["right"].mean()
    row = one(accuracy(frame, by=[]), question="q1")
    assert (row["low"], row["high"]) == pytest.approx(wilson(p, min(80, p * (1 - p) / v), t))


def test_a_mean_rating_has_the_jackknifes_t_interval(frame):
    t, v = jackknife_by_refitting(frame, lambda f: f["q2"].mean())
    row = one(ratings(frame), method="all", question="q2", option=1)
    assert row["mean_low"] == pytest.approx(frame["q2"].mean() - t * v**0.5)


def test_a_difference_has_the_jackknifes_interval_and_test(frame):
    def gap(f):
        return f["right"][f["method"] == "ss"].mean() - f["right"][f["method"] == "loo"].mean()

    t, v = jackknife_by_refitting(frame, gap)
    row = one(contrasts(frame), question="q1", measure="accuracy")
    assert row["high"] == pytest.approx(gap(frame) + t * v**0.5)
    assert row["p"] == pytest.approx(2 * stats.t.sf(abs(gap(frame)) / v**0.5, 7))


def test_q3_against_q1_is_paired_within_annotations(frame):
    rose = frame["confidence_after"] > frame["confidence"]
    paired = frame.assign(gap=1.0 * (frame["q3"].eq("yes") == rose) - frame["right"])
    t, v = jackknife_by_refitting(paired, lambda f: f["gap"].mean())
    row = one(contrasts(frame), primary=True)
    assert row["low"] == pytest.approx(paired["gap"].mean() - t * v**0.5)


def test_q4_is_set_against_the_size_of_the_measured_change(frame):
    change = (frame["confidence_after"] - frame["confidence"]).abs().round(12)
    row = one(confidence_change(frame), method="all", option=3)
    assert row["change"] == pytest.approx(change[frame["q4"] == 3].mean())
    assert row["rho"] == pytest.approx(stats.spearmanr(frame["q4"], change).statistic)
    assert row["rho_low"] < row["rho"] < row["rho_high"]


def test_unanimous_answers_count_each_text_once():
    row = one(accuracy(table(*({"text_id": n % 20} for n in range(100)))), question="q1")
    assert (row["low"], row["high"]) == pytest.approx(wilson(1, 20, stats.t.ppf(0.975, 19)))


def test_unanimous_people_count_once_each_however_many_texts_they_saw():
    frame = table(*({"participant": n % 4} for n in range(100)))
    row = one(preference(frame, per="person"), method="all", option="both")
    assert (row["low"], row["high"]) == pytest.approx(wilson(1, 4, stats.t.ppf(0.975, 3)))


@pytest.mark.parametrize("column", ["participant", "text_id"])
def test_one_participant_or_one_text_gives_no_interval(column):
    row = one(accuracy(table({}, {"q1": "negative"}).assign(**{column: "x"})), question="q1")
    assert row["accuracy"] == 0.5
    assert np.isnan([row["low"], row["high"]]).all()
