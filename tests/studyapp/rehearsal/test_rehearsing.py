import os
import signal
import subprocess
import time
from collections import Counter
from functools import partial

import psutil
import pytest
from django.core.management import CommandError

from studyapp.errors import StudyError
from studyapp.models import FrozenDesign
from studyapp.rehearsal import throwaway
from studyapp.rehearsal.second_core import SecondCore
from tests.studyapp.made_up import METHODS, records


@pytest.mark.full
@pytest.mark.long
def test_the_papers_shape_goes_from_180_hits_to_900_paid_annotations(new_lab):
    explanations = records(30, datasets=("x", "y", "z"), models=("a", "b"))
    lab = new_lab(records=explanations, design={"raters": 5}, recruit={"platform": "mturk"})
    account = lab.run("rehearse")
    assert "as 180 HITs" in account
    assert "900 rewards: $270.00 plus $54.00 in fees" in account
    rows = lab.table("annotations.csv")
    items = Counter((row["dataset"], row["model"], row["text_id"]) for row in rows)
    assert list(items.values()) == [5] * 180
    assert len({(row["participant"], row["text_id"]) for row in rows}) == 900
    assert {(row["simulated"], row["excluded"]) for row in rows} == {("true", "false")}
    assert 0.55 < sum(row["q1"] == row["predicted_label"] for row in rows) / 900 < 0.75
    assert "simulated" in lab.run("analyze").splitlines()[0].lower()


def test_each_item_of_each_model_and_dataset_is_a_paid_hit(new_lab, monkeypatch):
    monkeypatch.setattr(throwaway, "TEXTS_FOR_TWO_CORES", 0)
    explanations = records(2, datasets=("x", "y"), models=("a", "b"))
    lab = new_lab(records=explanations, design={"raters": 2}, recruit={"platform": "mturk"})
    account = lab.run("rehearse")
    assert "as 8 HITs" in account
    assert "16 rewards: $4.80 plus $0.96 in fees" in account
    rows = lab.table("annotations.csv")
    items = Counter((row["dataset"], row["model"], row["text_id"]) for row in rows)
    assert list(items.values()) == [2] * 8
    assert len({(row["participant"], row["text_id"]) for row in rows}) == 16
    assert {(row["simulated"], row["excluded"]) for row in rows} == {("true", "false")}


@pytest.mark.parametrize(
    "recruit",
    [
        {"platform": "link", "url": "https://study.example"},
        pytest.param({"platform": "link", "open": False}, marks=pytest.mark.full),
        {"platform": "prolific", "project": "abc", "filters": {"age": {"lower": 18, "upper": 99}}},
        pytest.param({"platform": "mturk", "countries": ["US"]}, marks=pytest.mark.full),
    ],
    ids=["link", "invitations", "prolific", "mturk"],
)
def test_it_works_on_each_platform_and_leaves_the_real_database_alone(new_lab, recruit):
    lab = new_lab(
        texts=4,
        design={"raters": 2, "methods": "crossed", "items_per_sitting": 2, "attention_checks": 1},
        datasets={"reviews": {"content_warning": "Rude."}},
        exclusions={"min_seconds_per_item": 5},
        pay={"per_item": "0.50"},
        recruit=recruit,
    )
    assert "16 annotations" in lab.run("rehearse")
    rows = lab.table("annotations.csv")
    assert {row["platform"] for row in rows} == {recruit["platform"]}
    assert not any("fast" in row["exclusion_reason"] for row in rows)
    assert FrozenDesign.objects.count() == 0


@pytest.mark.full
@pytest.mark.long
@pytest.mark.parametrize("points", [0, 15])
def test_a_planted_difference_is_found_and_none_is_invented(new_lab, points):
    lab = new_lab(
        records=records(45, methods=METHODS[:2]),
        design={"raters": 6, "methods": "crossed", "items_per_sitting": 15},
        analysis={"primary": {"question": "q1", "first": "ss", "second": "loo"}},
    )
    lab.run("rehearse", "--effect", f"ss={points}")
    lab.run("analyze")
    primary = lab.table("report/contrasts.csv")[0]
    assert (primary["question"], primary["first"], primary["second"]) == ("q1", "ss", "loo")
    assert float(primary["low"]) < points / 100 < float(primary["high"])
    assert (float(primary["p"]) < 0.05) == bool(points)


@pytest.mark.full
def test_a_large_planted_difference_shows_in_a_small_study(new_lab):
    lab = new_lab(
        records=records(8, methods=METHODS[:2]),
        design={"raters": 2, "methods": "crossed", "items_per_sitting": 8},
    )
    lab.run("rehearse", "--effect", "ss=30", "--effect", "loo=-30")
    rows = lab.table("annotations.csv")
    right = Counter(row["method"] for row in rows if row["q1"] == row["predicted_label"])
    assert len(rows) == 32
    assert right["ss"] - right["loo"] >= 5


def test_peoples_answers_are_never_overwritten(new_lab):
    lab = new_lab().publish()
    lab.run("rehearse")
    lab.complete("p1")
    assert "Run `secondguess export`" in lab.run("analyze")
    real = lab.exported()
    with pytest.raises(CommandError, match="holds people's answers"):
        lab.run("rehearse")

    other = new_lab().publish()
    with pytest.raises(CommandError, match="would be overwritten"):
        other.run("export", "--out", lab.folder / "annotations.csv")
    assert lab.table("annotations.csv") == real


@pytest.mark.full
@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
def test_two_cores_give_the_answers_of_one(new_lab, monkeypatch, platform):
    lab = new_lab(texts=20, design={"raters": 3}, pay={"per_item": "0.50"})

    def answers(texts_for_two_cores):
        monkeypatch.setattr(throwaway, "TEXTS_FOR_TWO_CORES", texts_for_two_cores)
        lab.run("rehearse", "--platform", platform)
        return [row | {"participant": ""} for row in lab.table("annotations.csv")]

    assert len(on_two := answers(0)) == 60
    assert on_two == answers(10**6)


def test_a_job_that_fails_on_the_second_core_fails_the_rehearsal(tmp_path, monkeypatch):
    monkeypatch.setenv("SECONDGUESS_STUDY", str(tmp_path))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "studyapp.settings")
    with SecondCore() as second_core:
        second_core.wait()
        second_core.share(partial(int, "many"))
        with pytest.raises(StudyError, match="invalid literal"):
            second_core.wait()


@pytest.mark.full
@pytest.mark.parametrize("moment", ["study.sqlite3", ".database"])
def test_ctrl_c_leaves_no_traceback_process_or_folder(new_lab, tmp_path, monkeypatch, moment):
    lab = new_lab(texts=60, design={"raters": 9, "items_per_sitting": 60})
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    command = lab.start("rehearse", stderr=subprocess.PIPE)
    while command.poll() is None and not any(temporary.glob(f"*/{moment}")):
        time.sleep(0.01)
    time.sleep(1)
    processes = psutil.Process(command.pid).children(recursive=True)
    os.killpg(command.pid, signal.SIGINT)
    command.wait()
    at_work = [each for each in processes if each.is_running() and each.status() != "zombie"]
    assert not [each for each in at_work if "--multiprocessing-fork" in each.cmdline()]
    assert command.communicate()[1].strip() == "Interrupted. Run the same command again to go on."
    assert not list(temporary.iterdir())
