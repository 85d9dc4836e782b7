import csv
import subprocess
import sys

import pytest
import tomli_w

from explain import text_id
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.diagnosing.job import diagnose_study
from studyapp.jobs.explaining import estimate_seconds, explain_study, job, load_explanations
from studyapp.jobs.explaining.sources import read_source
from studyapp.jobs.training.job import train_study
from studyapp.results.materials import materials
from tests.studyapp.explaining.studies import write_protocol
from tests.studyapp.explaining.test_resuming import interrupt
from tests.studyapp.folder.test_presets import MANAGE

HEADER = ["text", "label", "guess", "sure", "Why Not"]
# The model is wrong on every fourth text.
ROWS = [[f"<b>Text</b>  {n}", n % 2, n % 2 ^ (n % 4 == 3), "0.83", f"why {n}"] for n in range(40)]
THEIRS = {"columns": {"prediction": "guess", "confidence": "sure"}}


@pytest.fixture
def table_study(tmp_path):
    def make(rows=ROWS, *, show=("prediction",), test="test.csv", models=None, **explain):
        with (tmp_path / "test.csv").open("w", newline="") as file:
            csv.writer(file).writerows([HEADER, *rows])
        write_protocol(tmp_path, show=show)
        keys = {
            "study": {"protocol": "protocol.toml"},
            "datasets": {"reviews": {"test": str(test), "labels": ["bad", "good"]}},
            "models": models or {"theirs": THEIRS},
            "explain": {"examples": 10, "methods": []} | explain,
        }
        (tmp_path / "study.toml").write_text(tomli_w.dumps(keys))
        return load_study(tmp_path)

    return make


def explained(study, **options):
    explain_study(study, **options)
    return load_explanations(study)


def right(records):
    return sum(each.predicted_label == each.gold_label for each in records)


def test_predictions_and_confidences_are_read_as_people_write_them(table_study):
    cells = [("1", "0.83"), ("Good", "83%"), ("1.0", "0,83"), (" good", "83,0 %"), (1, "8.3e-01")]
    rows = [[f"Text {n}", 0, *pair, ""] for n, pair in enumerate(cells)]
    study = table_study(rows, examples=5)
    found = {(r.method, r.scores, r.predicted_label, r.confidence) for r in explained(study)}
    assert found == {(None, None, "good", 0.83)}
    assert not study.report.exists()


@pytest.mark.parametrize(
    ("guess", "sure", "message"),
    [
        ("2", "0.8", "`guess`: '2' is not a label. Write one of 0, 1, bad, good"),
        *(
            ("1", sure, "`sure`: .* is not a probability")
            for sure in ("83", "", "nan", "-1e-3", "yes")
        ),
    ],
)
def test_a_faulty_cell_is_named(table_study, guess, sure, message):
    study = table_study([*ROWS, ["Last", 1, guess, sure, ""]])
    with pytest.raises(StudyError, match=rf"test\.csv: line 42, column {message}"):
        explain_study(study)
    assert not study.explanations.exists()


def test_an_unknown_column_gets_the_nearest_name(table_study):
    with pytest.raises(StudyError, match="unknown column `gues`; the nearest is `guess`"):
        explain_study(table_study(show=["column:gues"]))
    mistyped = {"columns": {"prediction": "guess", "confidence": "sur"}}
    with pytest.raises(StudyError, match="no column `sur`; the nearest is `sure`"):
        explain_study(table_study(models={"theirs": mistyped}))


def test_a_column_that_the_protocol_gains_is_copied_with_nothing_redone(table_study, monkeypatch):
    before = explained(table_study())
    monkeypatch.setattr(job, "explain_text", pytest.fail)
    after = explained(table_study(show=["column:why_not"]))
    assert after == [r.changed(columns={"why_not": f"why {r.words[1]}"}) for r in before]


def test_the_order_of_rows_does_not_choose_among_a_repeated_texts_cells(table_study):
    rows = [["Same", 1, 1, "0.9", "b"], ["Same", 1, 0, "0.6", "a"]]
    first, second = (
        explained(table_study(each, examples=1, show=["column:why_not"]), restart=True)
        for each in (rows, rows[::-1])
    )
    assert first == second
    assert (first[0].confidence, first[0].columns) == (0.6, {"why_not": "a"})


def test_the_report_is_told_how_the_texts_were_chosen_only_if_this_run_drew_them(table_study):
    study = table_study(examples=10, right_share=0.8)
    records = [record.model_dump(mode="json") for record in explained(study)]
    told = materials(study, records)
    assert sum(r["predicted_label"] == r["gold_label"] for r in records) == 8
    assert "the model is right on 8 and wrong on 2" in told.chosen
    searched = {e.text for e in read_source(study, "reviews", {}).test[:32]}
    right = sum(int(text.split()[-1]) % 4 != 3 for text in searched)
    assert f"we searched 32 texts, of which the model is right on {right} (" in told.chosen
    assert (told.sets_accuracy, list(told.models)) == (True, ["theirs"])
    assert materials(study, [r | {"text_id": "other"} for r in records]).chosen is None


def test_a_stopped_run_resumes_and_changed_predictions_are_noticed(table_study, monkeypatch):
    study = table_study(right_share=0.8)
    interrupt(study, monkeypatch, 3)
    assert explained(study) == explained(study, restart=True)
    with pytest.raises(StudyError, match="the predictions of theirs"):
        explain_study(table_study([[*row[:3], "0.7", ""] for row in ROWS], right_share=0.8))


def test_cut_texts_and_confidences_below_chance_are_pointed_out(table_study):
    study = table_study([["word " * 9, 0, 0, "0.1", ""]], examples=1, max_tokens=8)
    cut, low = explain_study(study).warnings
    assert "max_tokens cut 1 text" in cut
    assert "below chance on 1 text" in low
    assert load_explanations(study)[0].text_id == text_id(" ".join(["word"] * 8))


@pytest.mark.parametrize(("share", "expected"), [(0.8, 8), (0.25, 3), (0, 0), (1, 10)])
def test_the_model_is_right_on_the_share_asked_for(table_study, share, expected):
    records = explained(table_study(right_share=share))
    assert (right(records), len(records)) == (expected, 10)


def test_each_of_several_models_is_right_on_that_share(table_study):
    rows = [[*row[:4], row[1] ^ (n % 8 > 4)] for n, row in enumerate(ROWS)]
    models = {"a": THEIRS, "b": {"columns": {"prediction": "why not", "confidence": "sure"}}}
    records = explained(table_study(rows, models=models, right_share=0.7))
    assert [right(r for r in records if r.model == model) for model in "ab"] == [7, 7]


@pytest.mark.parametrize(
    ("share", "message"),
    [
        (0.5, "16 texts that theirs gets wrong, .* has 10.* raise"),
        (1, "right, .* has 30.* or lower"),
    ],
)
def test_too_few_right_or_wrong_predictions_are_counted(table_study, share, message):
    with pytest.raises(StudyError, match=message):
        explain_study(table_study(examples=32, right_share=share))


def test_there_is_nothing_to_train_diagnose_or_wait_for(table_study):
    study = table_study()
    assert estimate_seconds(study) == 1
    with pytest.raises(StudyError, match="has only `columns`"):
        diagnose_study(study)
    with pytest.raises(StudyError, match="nothing to train"):
        list(train_study(study, print))


def test_the_command_imports_neither_torch_nor_transformers(table_study):
    study = table_study(show=["column:why_not"], right_share=0.8)
    command = [sys.executable, "-X", "importtime", MANAGE, "explain", "--study", study.folder]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "holds 10 texts" in done.stdout
    assert imported & {"pandas", "torch", "transformers"} == {"pandas"}


def test_a_published_studys_own_predictions_are_kept(table_study, outside_data):
    models = {"theirs": {"columns": {"prediction": "prediction", "confidence": "confidence"}}}
    keys = {"test": outside_data / "beer/test.csv", "models": models, "show": ["column:rationale"]}
    records = explained(table_study(examples=50, **keys))
    assert right(records) == 42
    assert all(r.columns["rationale"].replace("*", "").split()[0] == r.words[0] for r in records)


def test_a_skipped_texts_replacement_gets_its_own_columns(table_study):
    first = explained(table_study(show=["column:Why Not"]))
    new, *others = explained(table_study(show=["column:Why Not"], skip=[first[0].text_id]))
    assert others == first[1:]
    assert new.text != first[0].text
    assert new.columns == {"Why Not": new.text.replace("Text", "why")}
