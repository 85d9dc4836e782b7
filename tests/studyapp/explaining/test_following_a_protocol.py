import json

import pytest

from explain import write_records
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import (
    check_protocol,
    classifiers,
    estimate_seconds,
    explain_study,
    job,
    load_explanations,
)
from tests.studyapp.explaining.studies import edited, write_protocol
from tests.studyapp.explaining.test_loading_explanations import record, supplied
from tests.studyapp.explaining.test_resuming import interrupt

RELEASED_SETTINGS = {
    "[study] seed": 13,
    "[explain] examples": 6,
    "[explain] stratify": False,
    "[explain] max_tokens": 256,
    "[explain] shown": 3,
    "[explain] word_pattern": None,
    "[explain] calibration_rows": 2000,
    "[explain] methods": ["loo"],
    "[datasets.reviews] labels": [["0", "negative"], ["1", "positive"]],
    "[models]": ["bert"],
    "[models.bert] datasets": ["reviews"],
    "[models.bert] labels": {},
    "[models.bert] temperature": None,
}


def under(study, show, **condition):
    write_protocol(study.folder, show=show, **condition)
    if study.file.study.protocol:
        return load_study(study.folder)
    return edited(study, "[study]", '[study]\nprotocol = "protocol.toml"')


def test_a_released_run_is_up_to_date_even_under_a_protocol(new_study, monkeypatch):
    study = new_study(methods=["loo"])
    explain_study(study)
    run, lines = json.loads(study.explanations_run.read_text()), study.explanations.read_bytes()
    del run["words_needed"]
    study.explanations_run.write_text(json.dumps(run | {"settings": RELEASED_SETTINGS}))
    monkeypatch.setattr(job, "explain_text", pytest.fail)
    explain_study(study)
    explain_study(under(study, ["explanation"], explanation="loo"))
    assert study.explanations.read_bytes() == lines


def test_a_text_is_replaced_only_for_lacking_what_is_shown(new_study):
    study = new_study(methods=["loo", "random"], examples=12)
    heatmap = under(study, ["explanation"], explanation="loo", display="heatmap")
    assert explain_study(heatmap).replaced_count == 0
    assert not all(each.uncertain for each in load_explanations(heatmap))

    uncertain = under(heatmap, ["uncertain"], explanation="loo")
    with pytest.raises(StudyError, match=r"no uncertain words, and the protocol .*--restart"):
        load_explanations(uncertain)
    assert explain_study(uncertain, restart=True).replaced_count > 0
    assert all(each.uncertain for each in load_explanations(uncertain))


def test_the_words_needed_cannot_change_in_the_middle_of_a_run(new_study, monkeypatch):
    study = under(new_study(methods=["loo"]), ["prediction"])
    interrupt(study, monkeypatch, 2)
    with pytest.raises(StudyError, match="the words that the protocol shows of loo"):
        explain_study(under(study, ["uncertain"], explanation="loo"))


def test_with_no_method_a_model_gives_the_same_predictions(new_study):
    scored, bare = (under(new_study(name, methods=["loo"]), ["prediction"]) for name in "ab")
    bare = edited(bare, '"loo",', "")
    for study in (scored, bare):
        explain_study(study)
    for full, alone in zip(load_explanations(scored), load_explanations(bare), strict=True):
        assert (alone.method, alone.scores, alone.confidence_after) == (None, None, None)
        assert (alone.spans, alone.predicted_label) == (full.spans, full.predicted_label)
        assert alone.confidence == pytest.approx(full.confidence)
    assert estimate_seconds(bare) > 0


def test_a_replacement_keeps_the_share_of_right_predictions(new_study):
    study = new_study(methods=["loo"], examples=10, right_share=0.7)
    assert explain_study(study).replaced_count > 0
    assert sum(each.predicted_label == each.gold_label for each in load_explanations(study)) == 7


def test_a_protocol_that_cannot_run_is_refused_before_a_model_loads(new_study, monkeypatch):
    study = under(new_study(methods=["loo"]), ["explanation"], explanation="ss")
    monkeypatch.setattr(classifiers, "load", pytest.fail)
    with pytest.raises(StudyError, match=r"protocol\.toml: .* unknown method `ss`"):
        explain_study(study)


def test_a_method_without_uncertain_words_is_refused_only_if_they_are_shown(tmp_path):
    records = [record(text, scores=[1, 0], uncertain=[]) for text in ("a b", "c d")]
    study = under(supplied(tmp_path, records, "[study]"), ["explanation"], explanation="own")
    check_protocol(study)
    assert load_explanations(study) == records
    with pytest.raises(StudyError, match="`own` has no uncertain words on any text"):
        check_protocol(under(study, ["uncertain"], explanation="own"))


def test_one_text_cannot_have_two_values_in_a_column(tmp_path):
    study = supplied(tmp_path, [])
    write_records(study.explanations, [record(method=m, columns={"why": m}) for m in "ab"])
    with pytest.raises(StudyError, match=r"differ in `columns\.why`"):
        load_explanations(study)
