import shutil
import subprocess
import sys
import time
from itertools import count

import pytest
from filelock import FileLock

from studyapp.errors import StudyError
from studyapp.jobs.explaining import explain_study, job, load_explanations
from studyapp.jobs.explaining.run import Run, read_run
from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import edited, write_table
from tests.studyapp.folder.test_presets import MANAGE


def interrupt(study, monkeypatch, after):
    explain_text, left = job.explain_text, iter(range(after))

    def until_ctrl_c(task):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return explain_text(task)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(job, "explain_text", until_ctrl_c)
        explain_study(study)


def outputs(study):
    names = ("explanations.jsonl", "explanations.run.json", "report/calibration.csv")
    return [(study.folder / name).read_bytes() for name in names]


@pytest.mark.parametrize("stratify", [False, True])
def test_a_run_stopped_again_and_again_ends_the_same(new_study, monkeypatch, stratify):
    whole, stopped = (new_study(name, stratify=stratify) for name in "ab")
    explain_study(whole)
    for after in (0, 1, 2, 2):
        interrupt(stopped, monkeypatch, after)
    with pytest.raises(StudyError, match="unfinished"):
        load_explanations(stopped)
    explain_study(stopped)
    assert outputs(stopped) == outputs(whole)


@pytest.mark.parametrize("cut", ["in a line", "between a text's lines"])
def test_a_write_that_was_cut_short_is_done_again(new_study, monkeypatch, cut):
    whole, stopped = new_study("a"), new_study("b")
    explain_study(whole)
    interrupt(stopped, monkeypatch, 6)
    data = stopped.explanations.read_bytes()
    end = -20 if cut == "in a line" else data.rindex(b"\n", 0, -1) + 1
    stopped.explanations.write_bytes(data[:end])
    explain_study(stopped)
    assert outputs(stopped) == outputs(whole)


@pytest.mark.full
def test_the_command_resumes_after_kill_9(new_study):
    whole, killed = (
        new_study(name, examples=30, methods=["loo", "lime"], lime_samples=300) for name in "ab"
    )
    command = [sys.executable, MANAGE, "explain", "--study", killed.folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not killed.explanations.exists():
            time.sleep(0.005)
        process.kill()
        assert "left" in process.stderr.read()
    assert killed.explanations.read_bytes().count(b"\n") < 60
    explain_study(killed)
    explain_study(whole)
    assert outputs(killed) == outputs(whole)


def test_replaced_texts_that_a_kill_left_unsaved_are_found_again(new_study, monkeypatch):
    whole, stopped = new_study("a"), new_study("b")
    explain_study(whole)
    interrupt(stopped, monkeypatch, 6)
    run = read_run(stopped)
    assert run.replaced["reviews"] and stopped.explanations.exists()
    run.replaced = {}
    run.save(stopped)
    explain_study(stopped)
    assert outputs(stopped) == outputs(whole)


def test_progress_is_saved_by_the_clock_and_not_for_each_text(new_study, monkeypatch):
    def saves(name, seconds_a_reading):
        counts, save = [], Run.save
        with monkeypatch.context() as patch:
            patch.setattr(job, "monotonic", count(step=seconds_a_reading).__next__)
            patch.setattr(Run, "save", lambda *a: (counts.append(a[0].replaced_count), save(*a)))
            explain_study(new_study(name))
        return counts

    first, last = saves("quick", 0)
    assert first == 0 < last
    assert set(saves("slow", 60)) == set(range(last + 1))


def test_a_finished_run_is_not_done_again(new_study, monkeypatch):
    study = new_study()
    explain_study(study)
    before = outputs(study)
    monkeypatch.setattr(job, "explain_text", pytest.fail)
    explain_study(edited(study, "[study]", '[design]\nraters = 9\n[study]\ntitle = "New"'))
    assert outputs(study) == before


def as_an_earlier_release_left_it(study, device="cpu"):
    run = read_run(study)
    run.hardware = {"the device of bert": device, "the precision of bert": "bf16"}
    run.save(study)
    return study.explanations.read_bytes()


def test_an_earlier_releases_finished_run_is_left_alone(new_study, monkeypatch):
    study = new_study()
    warnings = explain_study(study).warnings
    before = as_an_earlier_release_left_it(study)
    monkeypatch.setattr(job, "explain_text", pytest.fail)
    assert explain_study(study).warnings == warnings
    assert study.explanations.read_bytes() == before


@pytest.mark.parametrize(("methods", "warnings"), [(["loo", "ss"], 1), (["loo"], 0)])
def test_an_earlier_releases_unfinished_run_goes_on_and_says_what_it_mixes(
    new_study, monkeypatch, methods, warnings
):
    study = new_study(methods=methods)
    interrupt(study, monkeypatch, 6)
    before = as_an_earlier_release_left_it(study)
    interrupt(study, monkeypatch, 0)
    for _ in range(2):
        said = explain_study(study).warnings
        assert sum("an earlier release began" in each for each in said) == warnings
    after = study.explanations.read_bytes()
    assert after.startswith(before) and len(after) > len(before)


def test_an_earlier_releases_unfinished_run_still_needs_its_device(new_study, monkeypatch):
    study = new_study()
    interrupt(study, monkeypatch, 6)
    as_an_earlier_release_left_it(study, device="cuda")
    before = outputs(study)
    with pytest.raises(StudyError, match="the device of bert was 'cuda'"):
        explain_study(study)
    assert outputs(study) == before


@pytest.mark.parametrize("change", ["samples for ss was 8 and is now 9", "texts", "revision"])
def test_a_change_is_refused_until_a_restart(new_study, bert, pool, tmp_path, monkeypatch, change):
    checkpoint = shutil.copytree(bert, tmp_path / "model")
    study = new_study("s", {"bert": checkpoint})
    interrupt(study, monkeypatch, 6)
    before = outputs(study)
    if change == "texts":
        write_table(study.folder / "test.csv", pool[1:])
    elif change == "revision":
        save_tiny_model(checkpoint, seed=1)
    else:
        study = edited(study, "samples = 8", "samples = 9")
    with pytest.raises(StudyError, match=f"{change}.*--restart"):
        explain_study(study)
    assert outputs(study) == before
    explain_study(study, restart=True)
    assert (study.folder / "explanations.old1.jsonl").read_bytes() == before[0]
    assert len(load_explanations(study)) == 12


def test_a_renamed_table_needs_no_restart(new_study):
    study = new_study()
    explain_study(study)
    records = load_explanations(study)
    (study.folder / "test.csv").rename(study.folder / "moved.csv")
    study = edited(study, "test.csv", "moved.csv")
    with pytest.raises(StudyError, match="out of date"):
        load_explanations(study)
    explain_study(study)
    assert load_explanations(study) == records


def test_your_own_file_is_not_overwritten(new_study):
    study = new_study()
    study.explanations.write_text("mine")
    with pytest.raises(StudyError, match="your own"):
        explain_study(study)
    assert study.explanations.read_text() == "mine"


def test_a_second_run_at_once_is_refused(new_study):
    study = new_study()
    with FileLock(study.folder / ".lock-explain"), pytest.raises(StudyError, match="Another"):
        explain_study(study)
