import shutil
from types import SimpleNamespace

import pytest
import transformers

from explain import Explainer
from explain.classifiers.finetuning import FineTuning
from studyapp.errors import StudyError
from studyapp.jobs.explaining import explain_study
from studyapp.jobs.training import fitting
from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import edited
from tests.studyapp.training.conftest import reviews, train


def weights(study):
    return (study.folder / "models/tiny-reviews/model.safetensors").read_bytes()


def test_the_result_is_an_ordinary_folder_that_has_learnt_its_labels(new_study):
    study = new_study()
    [training], warnings = train(study)
    classify = transformers.pipeline("text-classification", study.folder / "models/tiny-reviews")
    texts, gold = zip(*reviews(20, 3), strict=True)
    assert [each["label"] for each in classify(list(texts))] == [["bad", "good"][i] for i in gold]
    assert (max(training.dev_accuracies), training.rows, warnings) == (1, 64, [])


def test_the_best_epoch_is_kept_and_not_the_last(new_study):
    contrary = [(text, 1 - label) for text, label in reviews(40, 1)]
    study = new_study(tables={"dev": contrary}, learning_rate=3e-4, epochs=6)
    [training], _ = train(study)
    model = Explainer(study.folder / "models/tiny-reviews")
    predicted = model.logits([text for text, _ in contrary]).argmax(axis=1)
    accuracy = (predicted == [label for _, label in contrary]).mean()
    assert accuracy == max(training.dev_accuracies) > training.dev_accuracies[-1]


def test_the_seed_decides_the_weights_and_the_test_texts_do_not(new_study):
    first, other_test = new_study("a"), new_study("b", tables={"test": reviews(64, 0)[:30]})
    other_seed = edited(new_study("c"), "[train]", "[study]\nseed = 1\n\n[train]")
    warnings = [train(study)[1] for study in (first, other_test, other_seed)]
    assert weights(first) == weights(other_test) != weights(other_seed)
    assert warnings[1] == ["reviews: train and test share 30 texts, which flatters the model."]


def test_a_stopped_run_resumes_to_the_same_weights(new_study, monkeypatch):
    whole, stopped = new_study("a"), new_study("b")
    train(whole)
    steps, step = [], FineTuning.step

    def stopping(self):
        steps.append(self.steps)
        if len(steps) == 12:
            raise KeyboardInterrupt
        step(self)

    monkeypatch.setattr(fitting, "SAVE_SECONDS", 0)
    monkeypatch.setattr(FineTuning, "step", stopping)
    with pytest.raises(KeyboardInterrupt):
        train(stopped)
    with pytest.raises(StudyError, match="has not been trained yet"):
        explain_study(stopped)
    train(stopped)
    assert steps == [*range(12), *range(11, 24)]
    assert weights(stopped) == weights(whole)


def test_a_finished_model_is_kept_until_a_change_is_confirmed(new_study):
    first, _ = train(study := new_study(epochs=1))
    assert train(study)[0] == first
    changed = new_study(epochs=2)
    for command in (train, explain_study):
        with pytest.raises(StudyError, match="epochs was 1 and is now 2"):
            command(changed)
    assert len(train(changed, restart=True)[0][0].dev_accuracies) == 2


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"tables": {"train": reviews(64, 0)[::2]}}, "one class only"),
        ({"tables": {"train": reviews(6, 0)}}, "too few rows"),
        ({"rows": 5}, r"Raise \[train\] rows"),
        ({"tables": {"train": None}}, "needs train ="),
        ({"tables": {"test": [("a", 0), ("b", 2)]}, "dataset": {"labels": {}}}, "differ between"),
        ({"model": {"base": "./nowhere"}}, "there is no folder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(new_study, keys, cause):
    with pytest.raises(StudyError, match=cause):
        train(study := new_study(**keys))
    assert not (study.folder / "models").exists()


def test_a_classifier_of_other_labels_is_refused(new_study, tmp_path):
    other = save_tiny_model(tmp_path / "other", labels=("sport", "politics"))
    with pytest.raises(StudyError, match="already a classifier of sport, politics"):
        train(new_study(model={"base": str(other)}))


def test_too_little_space_is_refused_at_the_start(new_study, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(StudyError, match="MB of disk space"):
        train(new_study())


def test_a_disk_that_fills_leaves_no_half_written_model(new_study, monkeypatch):
    def full(self, folder):
        (folder / "model.safetensors").write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(FineTuning, "save_best", full)
    with pytest.raises(StudyError, match="No space left"):
        train(study := new_study(epochs=1))
    assert [path for path in (study.folder / "models").rglob("*") if path.is_file()] == []
