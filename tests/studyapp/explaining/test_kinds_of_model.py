import json

import pandas as pd
import pytest
import tomli_w

from analysis import write_diagnosis
from explain import Explainer, plausibility
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.diagnosing.job import diagnose_study
from studyapp.jobs.explaining import explain_study, load_explanations
from studyapp.jobs.explaining.estimate import estimate_seconds
from studyapp.jobs.training.job import train_study
from studyapp.results.item_measures import item_measures
from tests.explain.networks import PROMPT, build
from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import edited, sentences, write_protocol

FUNCTION = """
def predict(texts):
    texts = [text if isinstance(text, str) else " ".join(text) for text in texts]
    shares = [(1 + t.count("o") + t.count("好")) / (2 + sum(map(t.count, "oa好吵"))) for t in texts]
    return [[1 - share, share] for share in shares]
"""
CALLED = {"function": "model.py:predict", "temperature": 1}


def study_of(folder, model, *, texts=None, dataset=None, about=None, **explain):
    texts = texts or sentences(24)
    table = pd.DataFrame({"text": texts, "more": texts[::-1], "label": [0, 1] * (len(texts) // 2)})
    table["why"] = table.text.str.replace(r"^(\S+)", r"*\1*", regex=True)
    table.to_csv(folder / "texts.csv", index=False)
    (folder / "model.py").write_text(FUNCTION, encoding="utf-8")
    keys = {
        "study": about or {},
        "datasets": {"d": {"test": "texts.csv", "labels": ["bad", "good"], **(dataset or {})}},
        "models": {"m": model},
        "train": {"epochs": 1},
        "explain": {"examples": 3, "methods": ["loo"], **explain},
        "diagnose": {"examples": 8},
    }
    (folder / "study.toml").write_text(tomli_w.dumps(keys), encoding="utf-8")
    return load_study(folder)


def explained(study):
    explain_study(study)
    return load_explanations(study)


def test_a_model_is_trained_explained_and_diagnosed_on_pairs(tmp_path):
    base = save_tiny_model(tmp_path / "base", labels=["bad", "good"])
    tables = {"train": "texts.csv", "dev": "texts.csv", "text_column": ["text", "more"]}
    model = {"base": str(base), "temperature": 1}
    study = study_of(tmp_path, model, dataset=tables, methods=["gradient", "random"])
    list(train_study(study, print))
    record = explained(study)[0]
    pair = tuple(record.text[part.start : part.end] for part in record.parts)
    assert [part.name for part in record.parts] == ["text", "more"]
    assert pair in set(zip(sentences(24), sentences(24)[::-1], strict=True))
    expected = Explainer(tmp_path / "models" / "m-d").explain(pair, "gradient")
    assert record.scores == pytest.approx(expected.scores)
    assert len(diagnose_study(study).items) == 6
    assert estimate_seconds(study) > 0


def test_a_prompted_model_answers_with_the_datasets_labels(tmp_path):
    for each in build("t5", "Seq2SeqLM"):
        each.save_pretrained(tmp_path / "t5")
    study = study_of(tmp_path, {"checkpoints": {"d": "t5"}, "prompt": PROMPT, "temperature": 1})
    record = explained(study)[0]
    explainer = Explainer(tmp_path / "t5", prompt=PROMPT, labels=["bad", "good"])
    assert record.scores == pytest.approx(explainer.explain(record.text, "loo").scores)
    with pytest.raises(StudyError, match=r"out of date: \[models.m\] prompt"):
        load_explanations(edited(study, "film:", "movie:"))


def test_a_multi_label_model_needs_its_target(tmp_path):
    config = save_tiny_model(tmp_path / "tags", labels=["funny", "good", "sad"]) / "config.json"
    kind = {"problem_type": "multi_label_classification"}
    config.write_text(json.dumps(json.loads(config.read_text()) | kind))
    model = {"checkpoints": {"d": "tags"}, "temperature": 1}
    tables = {"labels": ["not good", "good"]}
    with pytest.raises(StudyError, match="name one of funny, good, sad as `target`"):
        explain_study(study_of(tmp_path, model, dataset=tables))
    record = explained(study_of(tmp_path, model | {"target": "good"}, dataset=tables))[0]
    row = Explainer(config.parent, target="good").probabilities([record.text])[0]
    assert (record.confidence, record.target) == (pytest.approx(row.max()), None)


def test_a_function_explains_chinese_and_its_file_is_its_revision(tmp_path):
    study = study_of(tmp_path, CALLED, texts=[f"房间很好但是太吵 {n}" for n in range(6)])
    assert explained(study)[0].words[:-1] == ["房间", "很好", "但是", "太", "吵"]
    (tmp_path / "model.py").write_text(FUNCTION + "# changed", encoding="utf-8")
    with pytest.raises(StudyError, match="the revision of m"):
        explain_study(study)


def test_a_target_is_recorded_whatever_the_prediction(tmp_path):
    records = explained(study_of(tmp_path, CALLED | {"target": "bad"}, examples=10))
    assert {(r.predicted_label, r.target) for r in records} == {("bad", "bad"), ("good", "bad")}


def test_a_fault_in_the_function_is_named_with_its_line(tmp_path):
    study = study_of(tmp_path, CALLED)
    (tmp_path / "model.py").write_text("def predict(texts):\n    return texts.lower()\n")
    with pytest.raises(StudyError, match=r"model\.py, line 2: AttributeError"):
        explain_study(study)


def test_a_method_that_cannot_serve_is_refused_before_any_work(tmp_path):
    for method, cause in [("ig", "ig needs the model's gradients"), ("attention", "has no sign")]:
        with pytest.raises(StudyError, match=cause):
            explain_study(study_of(tmp_path, CALLED, methods=["loo", method]))
    assert not (tmp_path / "explanations.run.json").exists()


def test_attention_serves_a_protocol_of_important_words_and_diagnose(tmp_path):
    model = {"checkpoints": {"d": str(save_tiny_model(tmp_path / "m", labels=["bad", "good"]))}}
    write_protocol(tmp_path, show=["important"], explanation="attention")
    about, model["temperature"] = {"protocol": "protocol.toml"}, 1
    study = study_of(tmp_path, model, about=about, methods=["attention"])
    assert {(len(r.important), len(r.uncertain)) for r in explained(study)} == {(3, 0)}
    assert "Attention was" in write_diagnosis(diagnose_study(study), study.report)


def test_a_run_made_when_a_word_lay_between_spaces_is_not_redone(tmp_path):
    texts = [f"房间很好 但是太吵 {n}" for n in range(6)]
    study = study_of(tmp_path, CALLED, texts=texts, word_pattern=r"\S+")
    explain_study(study)
    stored = study.explanations.read_bytes()
    study = study_of(tmp_path, CALLED, texts=texts)
    assert len(explained(study)[0].words) == len(diagnose_study(study).items) == 3
    assert study.explanations.read_bytes() == stored
    explain_study(study, restart=True)
    assert len(load_explanations(study)[0].words) == 6


def test_diagnose_writes_each_measure_over_the_texts_that_have_it(tmp_path):
    texts = sentences(8)
    study = study_of(tmp_path, CALLED, texts=texts, dataset={"rationale_column": "why"})
    write_diagnosis(diagnose_study(study), study.report)
    table = pd.read_csv(study.report / "faithfulness.csv")
    assert list(table) == ["model", "dataset", "method", "measure", "n", "estimate", "low", "high"]
    assert set(table.method) == {"loo", "random"}
    scope = {}
    exec(FUNCTION, scope)
    explainer, rows = Explainer(scope["predict"]), []
    for place, found in enumerate(explainer.explain_all(texts, "loo")):
        rows.append(explainer.faithfulness(found)._asdict())
        if found.predicted_label == str(place % 2):
            rows[-1] |= plausibility(found, [i == 0 for i in range(len(found.words))])._asdict()
    expected, loo = pd.DataFrame(rows), table[table.method == "loo"].set_index("measure")
    assert loo.n.to_dict() == expected.count().to_dict() != dict.fromkeys(expected, 8)
    assert loo.estimate.to_dict() == pytest.approx(expected.mean().to_dict(), abs=1e-4)
    half = 2.3646 * expected.sufficiency.sem()
    assert loo.high["sufficiency"] == pytest.approx(expected.sufficiency.mean() + half, abs=1e-4)
    assert (study.report / "faithfulness.pdf").exists()


def test_an_items_measures_reach_the_report_only_while_its_scores_stand(tmp_path):
    study = study_of(tmp_path, CALLED)
    explain_study(study)
    write_diagnosis(diagnose_study(study), study.report)
    assert len(item_measures(tmp_path)) == 3
    explain_study(study_of(tmp_path, CALLED | {"temperature": 2}), restart=True)
    assert item_measures(tmp_path) == []
