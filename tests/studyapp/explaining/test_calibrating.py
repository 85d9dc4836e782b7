import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from explain import Explainer
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import explain_study, load_explanations
from studyapp.jobs.explaining.calibration import Calibration, write_calibration
from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import edited


def test_the_report_holds_the_temperature_that_an_optimiser_finds(new_study, bert, dev_rows):
    study = new_study(examples=1)
    explain_study(study)
    texts, gold = zip(*dev_rows, strict=True)
    logits = Explainer(bert).logits(texts)
    best = minimize_scalar(
        lambda t: -log_softmax(logits / t, axis=1)[np.arange(80), gold].mean(), bounds=(0.01, 10)
    )
    (row,) = pd.read_csv(study.report / "calibration.csv").itertuples()
    assert (row.model, row.dataset, row.accuracy, row.n) == ("bert", "reviews", 0.75, 80)
    assert row.temperature == pytest.approx(best.x, abs=0.01)
    assert load_explanations(study)[0].provenance["temperature"] == row.temperature


def test_the_table_that_diagnose_wrote_is_kept_even_without_its_cache(new_study):
    study = new_study(examples=1)
    study.report.mkdir()
    for name in ("calibration.csv", "reliability.csv"):
        (study.report / name).write_text("from the test texts")
    explain_study(study)
    assert (study.report / "calibration.csv").read_text() == "from the test texts"


def test_a_name_is_not_written_as_a_formula(new_study):
    study = new_study(examples=1)
    write_calibration(study, [Calibration(model="-x", dataset="=1", labels=[], temperature=2)])
    lines = (study.report / "calibration.csv").read_text().splitlines()
    assert lines[1] == "'-x,'=1,,2.0,,,0,dev"


def test_a_given_temperature_needs_no_dev_table(new_study):
    study = edited(new_study(examples=1, model={"temperature": 2}), 'dev = "dev.csv"', "")
    explain_study(study)
    assert load_explanations(study)[0].provenance["temperature"] == 2


@pytest.mark.parametrize(
    ("outputs", "keys", "expected"),
    [
        (("NEGATIVE", "POSITIVE"), {}, ["negative", "positive"]),
        (("LABEL_0", "LABEL_1"), {}, ["negative", "positive"]),
        (("positive", "negative"), {}, ["positive", "negative"]),
        (
            ("yes", "no"),
            {"labels": {"reviews": ["Positive", "negative"]}},
            ["positive", "negative"],
        ),
    ],
)
def test_outputs_are_matched_to_the_datasets_labels(
    new_study, tmp_path, dev_rows, outputs, keys, expected
):
    checkpoint = save_tiny_model(tmp_path / "model", labels=outputs)
    dev = [(text, expected[label]) for text, label in dev_rows]
    study = new_study("s", {"m": checkpoint}, dev=dev, model=keys, methods=["loo"])
    assert explain_study(study).calibrations[0].accuracy == 0.75
    records = load_explanations(study)
    predicted = Explainer(checkpoint).logits([record.text for record in records]).argmax(axis=1)
    assert [record.predicted_label for record in records] == [expected[i] for i in predicted]
    assert records[0].labels == ["negative", "positive"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"dataset": {"labels": ["a", "b", "c"]}}, "has 2 labels .* has 3"),
        ({"dataset": {"labels": ["left", "right"]}}, r"\(negative, positive\) do not match"),
        ({"dataset": {"labels": ["positive", "negative"]}}, "only 25% .* look swapped"),
        ({"model": {"labels": {"reviews": ["a", "b"]}}}, "list each of negative, positive once"),
        ({"dev": [("good", 1), ("fine", 1)]}, "at least two labels"),
        ({"checkpoints": {"bert": "./absent"}}, "there is no folder"),
        ({"dataset": {"test": "absent.csv"}}, r"absent\.csv: cannot be read"),
        ({"examples": 500}, "120 different texts"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(new_study, keys, message):
    study = new_study(**keys)
    with pytest.raises(StudyError, match=message):
        explain_study(study)
    names = {path.name for path in study.folder.glob("[!.]*")}
    assert names == {"study.toml", "dev.csv", "test.csv"}


def test_a_study_without_models_says_what_to_add(tmp_path):
    (tmp_path / "study.toml").write_text("")
    with pytest.raises(StudyError, match=r"needs a \[datasets.NAME\]"):
        explain_study(load_study(tmp_path))
