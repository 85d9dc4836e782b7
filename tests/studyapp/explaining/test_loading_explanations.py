import subprocess
import sys

import pytest

from explain import Record, write_records
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import explain_study, load_explanations, replaced_texts
from tests.studyapp.explaining.studies import edited


def record(text="a b", method="own", **changes):
    fields = {
        "dataset": "reviews",
        "model": "m",
        "text_id": text.replace(" ", ""),
        "spans": [(0, 1), (2, 3)],
        "labels": ["no", "yes"],
        "gold_label": "yes",
        "predicted_label": "yes",
        "confidence": 0.7,
        "scores": [1, -1],
        "important": [0],
        "uncertain": [1],
        "confidence_after": 0.9,
    }
    return Record(text=text, method=method, **fields | changes)


def supplied(folder, records, toml=""):
    (folder / "study.toml").write_text(toml)
    write_records(folder / "explanations.jsonl", records)
    return load_study(folder)


def test_your_own_file_needs_no_datasets_models_or_heavy_imports(tmp_path):
    records = [record("a b"), record("c d")]
    study = supplied(tmp_path, records)
    assert (load_explanations(study), replaced_texts(study)) == (records, None)
    script = (
        "import sys; from studyapp import explaining; from studyapp.folder import study;"
        "explaining.load_explanations(study.load_study(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    assert not {"torch", "transformers", "pandas", "sklearn", "matplotlib"} & set(loaded)


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ([record()], "text ab of reviews, under m and own, appears twice"),
        ([record("c d", uncertain=[])], "has no uncertain words"),
        ([record("c d"), record(method="two")], "text cd of reviews, under m and two, is missing"),
        ([record("c d", "two", text_id="ab")], "differ in `text`"),
        ([record(text_id="other")], "differ in `text_id`"),
        ([record("c d", labels=["yes", "maybe"])], "differ in `labels`"),
        ([record(method="two", gold_label="no")], "differ in `gold_label`"),
        ([record(method="two", predicted_label="no")], "differ in `predicted_label`"),
    ],
)
def test_records_that_would_spoil_a_study_are_refused(tmp_path, others, message):
    with pytest.raises(StudyError, match=message):
        load_explanations(supplied(tmp_path, [record(), *others]))


def test_a_content_warning_under_a_wrong_name_is_refused(tmp_path):
    study = supplied(tmp_path, [record()], "[datasets.review]\ncontent_warning = 'Abuse'")
    with pytest.raises(StudyError, match="nobody would see the content_warning"):
        load_explanations(study)


def test_a_missing_file_says_what_to_run(new_study):
    with pytest.raises(StudyError, match="Run `secondguess explain` first"):
        load_explanations(new_study())


def test_your_own_method_can_join_a_finished_run_without_its_data(new_study):
    study = new_study(methods=["loo"])
    explain_study(study)
    own = [each.model_copy(update={"method": "own"}) for each in load_explanations(study)]
    write_records(study.explanations, own, append=True)
    explain_study(study)
    (study.folder / "test.csv").unlink()
    assert load_explanations(study)[6:] == own


def test_a_changed_setting_or_a_lost_text_is_noticed(new_study):
    study = new_study()
    explain_study(study)
    write_records(study.explanations, load_explanations(study)[2:])
    with pytest.raises(StudyError, match="no longer holds exactly the examples"):
        load_explanations(study)
    with pytest.raises(StudyError, match=r"\[study\] seed was 13 and is now 14"):
        load_explanations(edited(study, "seed = 13", "seed = 14"))
