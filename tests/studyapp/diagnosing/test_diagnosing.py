import hashlib
from unittest.mock import patch

import pandas as pd
import pytest

from explain import Explainer, read_records
from studyapp.errors import StudyError
from studyapp.jobs.diagnosing.job import diagnose_study
from studyapp.jobs.explaining import explain_study
from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import (
    edited,
    labelled,
    local_cluster,
    make_study,
    sentences,
)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def new_study(tmp_path, bert):
    def make(name="study", model=bert, **keys):
        dev, test = (labelled(bert, sentences(70, seed)) for seed in (1, 2))
        study = make_study(tmp_path / name, {"bert": model}, dev=dev, test=test, **keys)
        return edited(study, "[explain]", "[diagnose]\nexamples = 12\n\n[explain]")

    return make


@pytest.fixture
def explained(monkeypatch):
    """The text and method of each explanation that is computed."""
    calls, explain = [], Explainer.explain

    def spy(self, text, method, **options):
        if method != "random":
            calls.append((text, method))
        return explain(self, text, method, **options)

    monkeypatch.setattr(Explainer, "explain", spy)
    return calls


def assert_same(first, second):
    for name in ("models", "predictions", "explanations"):
        assert getattr(first, name).to_json() == getattr(second, name).to_json()


def test_confidences_are_the_models_own_on_the_shortened_texts(new_study, bert):
    found = diagnose_study(new_study(methods=["loo", "random"], dataset={"deleted_words": 1}))
    model = Explainer(bert, temperature=found.predictions["temperature"][0])
    assert (found.predictions["predicted_label"] == found.predictions["gold_label"]).sum() == 53
    assert list(found.explanations["method"]) == ["loo"] * 12
    for row in found.explanations.itertuples():
        words = row.text.split()
        shortened = [" ".join(words[:i] + words[i + 1 :]) for i in range(len(words))]
        whole, *others = model.probabilities([row.text, *shortened])
        each = [other[whole.argmax()] for other in others]
        assert row.predicted_label == ["negative", "positive"][whole.argmax()]
        assert row.confidence_after == pytest.approx(max(whole.max(), *each), abs=1e-5)
        assert row.deleted == (max(each) > whole.max())
        if row.deleted:
            assert min(each) - 1e-5 <= row.confidence_random <= max(each) + 1e-5
    assert (found.explanations["confidence_random"] < found.explanations["confidence_after"]).any()


def test_what_explain_computed_is_reused_and_changes_nothing(new_study, explained):
    alone, study = diagnose_study(new_study("alone")), new_study()
    explain_study(study)
    explained.clear()
    reusing = diagnose_study(study)
    known = {(record.text, record.method) for record in read_records(study.explanations)}
    assert len(explained) == 24 - len(known) == 12
    assert known.isdisjoint(explained)
    assert_same(reusing, alone)


def test_a_cut_file_resumes_and_more_examples_add_to_it(new_study, explained):
    study = new_study()
    whole, saved = diagnose_study(study), study.diagnosis.read_bytes()
    study.diagnosis.write_bytes(saved[:-20])
    explained.clear()
    assert_same(diagnose_study(study), whole)
    assert (len(explained), study.diagnosis.read_bytes()) == (2, saved)
    more = diagnose_study(edited(study, "examples = 12", "examples = 15"))
    assert (len(explained), len(more.explanations)) == (2 + 6, 30)


def test_another_model_is_never_mixed_with_earlier_results(new_study, tmp_path):
    keys = {"model": tmp_path / "model", "methods": ["loo"]}
    save_tiny_model(keys["model"])
    study = new_study(**keys)
    explain_study(study)
    first = diagnose_study(study)
    save_tiny_model(keys["model"], seed=1)
    second = diagnose_study(study)
    assert_same(second, diagnose_study(new_study("fresh", **keys)))
    assert not first.explanations["confidence"].equals(second.explanations["confidence"])


@pytest.mark.parametrize("processes", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_cluster_gives_the_local_result(new_study, processes):
    with local_cluster(processes=processes) as machines:
        spread = diagnose_study(new_study("a"), cluster=machines.scheduler_address)
    assert_same(spread, diagnose_study(new_study("b")))


def test_a_damaged_line_is_named(new_study):
    study = new_study()
    study.diagnosis.write_text("[]\n")
    with pytest.raises(StudyError, match="line 1 is damaged"):
        diagnose_study(study)


def test_the_datasets_are_counted_and_a_small_one_is_noted(new_study):
    study = edited(new_study(methods=["loo"]), "examples = 12", "examples = 1000")
    found, test = diagnose_study(study), pd.read_csv(study.folder / "test.csv")
    counted = found.datasets[found.datasets["split"] == "test"]
    lengths = test["text"].str.split().str.len().groupby(test["label"])
    assert list(counted["n"]) == list(lengths.size())
    assert list(counted["mean_words"]) == pytest.approx(list(lengths.mean()))
    assert any("70 usable test texts" in note for note in found.notes)


def test_a_dataset_is_hashed_once_however_much_is_reused(new_study):
    study = new_study(methods=["loo"])
    explain_study(study)
    with patch("studyapp.jobs.explaining.sources.hashlib", wraps=hashlib) as spy:
        diagnose_study(study)
    assert spy.sha256.call_count == 1
