import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, t

from analysis import StudyFacts, write_report
from analysis.diagnostics.beside_people import correlation


def test_the_interval_is_a_jackknife_over_texts():
    rng, texts = np.random.default_rng(0), np.repeat(np.arange(12), 2)
    x = rng.normal(size=24)
    y = x + rng.normal(size=24)
    z = np.arctanh([pearsonr(x[texts != each], y[texts != each])[0] for each in range(12)])
    half = t.ppf(0.975, 11) * np.sqrt(11 / 12 * ((z - z.mean()) ** 2).sum())
    expected = np.tanh(np.arctanh(pearsonr(x, y)[0]) + np.array([0, -half, half]))
    assert correlation(*map(pd.Series, (x, y, texts))) == pytest.approx(expected)
    assert np.isnan(correlation(*map(pd.Series, (x, y * 0, texts)))).all()


def test_the_report_sets_each_items_measures_beside_its_answers(tmp_path):
    names = {"model": "m", "dataset": "d", "method": "loo"}
    key = {"predicted_label": "a", "confidence": 0.7, "confidence_after": 0.8}
    rest = {"q2": 3, "q3": "yes", "q4": 1, "q5": "both"}
    right, faithful = [0, 1, 1, 2, 4, 3], [0.1, 0.3, 0.2, 0.2, 0.6, 0.7]
    answers = pd.DataFrame(
        names | key | rest | {"participant": f"p{p}", "text_id": f"t{i}", "q1": "ab"[p >= count]}
        for i, count in enumerate(right)
        for p in range(4)
    )
    others = {"sufficiency": 0.1, "auprc": None, "f1": None}
    measures = [
        names | others | {"text_id": f"t{i}", "comprehensiveness": value}
        for i, value in enumerate([*faithful, 0.9])
    ]
    write_report(answers, tmp_path, study=StudyFacts(item_measures=measures))
    means = pd.read_csv(tmp_path / "faithfulness_people.csv").iloc[0]
    found = means[["items", "comprehensiveness", "Q1 right"]].tolist()
    assert found == pytest.approx([6, np.mean(faithful), np.mean(right) / 4], abs=1e-4)
    r = pd.read_csv(tmp_path / "faithfulness_correlations.csv").set_index(["measure", "outcome"]).r
    assert r["comprehensiveness", "Q1 right"] == pytest.approx(pearsonr(faithful, right)[0], 1e-4)
