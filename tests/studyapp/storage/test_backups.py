import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db.migrations.recorder import MigrationRecorder

from studyapp.models import Answer, Attempt, FrozenDesign, Trial
from tests.studyapp.tab import Tab

FORMAT_1 = Path(__file__).with_name("released") / "format-1"


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
@pytest.mark.postgresql_too
def test_a_study_moves_whole_to_either_database(new_lab, database, target, request, tmp_path):
    lab = new_lab(texts=4).publish()
    lab.complete("p1")
    lab.run("pay", "--yes")
    at_work = lab.arrive("p2").until("q3")
    rows, status = lab.exported(), lab.run("status")
    lab.run("backup", tmp_path / "study.zip")

    new = new_lab(on=request.getfixturevalue(target), texts=1, study={"title": "Another"})
    assert "Nothing was restored" in new.run("restore", tmp_path / "study.zip")
    assert Trial.objects.count() == 0
    new.run("restore", tmp_path / "study.zip", "--yes")
    assert (new.exported(), new.run("status")) == (rows, status)
    assert Tab().open(at_work.url).field == "q3"
    new.publish().complete("p3")


@pytest.mark.postgresql_too
def test_a_backup_taken_while_people_answer_is_consistent(new_lab, database, tmp_path):
    design = {"items_per_sitting": 200, "raters": 2}
    lab = new_lab(texts=200, design=design).publish().serve()
    tabs, done = [lab.arrive(name).answer(1) for name in ("p1", "p2")], threading.Event()

    def work(tab):
        while not done.is_set() and "step" in tab.hidden:
            assert tab.send().status == 200

    with ThreadPoolExecutor() as pool:
        working = pool.map(work, tabs)
        try:
            lab.run("backup", tmp_path / "study.zip")
        finally:
            done.set()
        list(working)
    new_lab().run("restore", tmp_path / "study.zip", "--yes")
    for attempt in Attempt.objects.all():
        assert Answer.objects.filter(trial__attempt=attempt).count() == attempt.steps_done >= 5


@pytest.mark.parametrize("platform", ["prolific", "mturk"])
def test_restoring_an_older_ledger_pays_nobody_twice_and_loses_nothing(new_lab, platform, tmp_path):
    lab = new_lab(platform, pay={"bonus": "0.10"}).publish()
    lab.complete("p1")
    lab.run("backup", tmp_path / "old.zip")
    lab.complete("p2")
    lab.run("pay", "--yes")
    paid = lab.payments()
    lab.run("restore", tmp_path / "old.zip", "--yes")
    assert "Nothing is due" in lab.run("pay", "--yes")
    assert (len(paid), lab.payments()) == (4, paid)

    (kept,) = (lab.folder / "backups").iterdir()
    lab.run("restore", kept, "--yes")
    assert len(lab.exported()) == 2


def test_a_damaged_backup_changes_nothing(new_lab, tmp_path):
    lab = new_lab().publish()
    lab.run("backup", whole := tmp_path / "whole.zip")
    with pytest.raises(CommandError, match="exists already"):
        lab.run("backup", whole)
    lab.complete("p1")
    whole.write_bytes(whole.read_bytes()[:-300])
    with pytest.raises(CommandError, match="not a whole backup"):
        lab.run("restore", whole, "--yes")
    assert Trial.objects.count() == 1


def test_restoring_an_older_backup_does_not_hide_an_interim_look(new_lab, tmp_path):
    lab = new_lab().publish()
    lab.complete("p1")
    lab.run("backup", tmp_path / "before.zip")
    lab.run("close")
    lab.publish("--reopen")
    lab.run("restore", tmp_path / "before.zip", "--yes")
    assert [look["people"] for look in FrozenDesign.objects.get().interim_looks] == [1]


def test_a_database_from_a_newer_release_is_refused(new_lab):
    lab = new_lab().publish()
    MigrationRecorder.Migration.objects.create(app="studyapp", name="9999_future")
    with pytest.raises(CommandError, match="A newer secondguess"):
        lab.run("status")


def test_the_migrations_match_the_models(new_lab):
    assert "No changes" in new_lab().run("makemigrations", "--check", "--dry-run")


@pytest.mark.postgresql_too
def test_a_study_stored_in_format_1_opens_whole_and_goes_on(new_lab, database):
    lab = new_lab()
    shutil.copy(FORMAT_1 / "annotations.csv", lab.folder)
    stored = lab.table("annotations.csv")
    lab.run("restore", FORMAT_1 / "backup.zip", "--yes")
    lab.turn_the_clock_back_to(FORMAT_1 / "backup.zip")
    assert [{name: row[name] for name in stored[0]} for row in lab.exported()] == stored
    assert "Due for 1 sitting: $0.30" in lab.run("pay")
    assert lab.publish().arrive("midway").field == "q3"


@pytest.mark.parametrize("forgotten", [True, False])
def test_restoring_puts_nobody_on_a_second_sheet(new_lab, database, forgotten, tmp_path):
    lab = new_lab(texts=3).publish()
    lab.complete("p1")
    lab.run("backup", tmp_path / "old.zip")
    lab.complete("p2")
    lab.run("pay", "--yes")
    lab.edit(pay={"bonus": "0.10"})
    lab.run("pay", "--yes")
    if forgotten:
        lab.run("forget", "p1", "--yes")
    lab.run("restore", tmp_path / "old.zip", "--yes")
    lab.edit(pay={"bonus": "0.10"})
    assert "Nothing is due" in lab.run("pay")
    assert "$0.80 of" in lab.run("status")


def test_restoring_does_not_resend_a_bonus_that_has_yet_to_show(new_lab, tmp_path):
    lab = new_lab("prolific", pay={"bonus": "0.10"}).publish()
    lab.complete("p1")
    lab.run("backup", tmp_path / "old.zip")
    lab.sandbox.bonus_delay = 300
    lab.run("pay", "--yes")
    lab.run("restore", tmp_path / "old.zip", "--yes")
    lab.run("pay", "--yes")
    lab.sandbox.advance(301)
    assert [amount for *_, amount in lab.payments()] == [10, 30]


def test_restoring_does_not_reopen_a_closed_study(new_lab, tmp_path):
    lab = new_lab().publish()
    lab.run("backup", tmp_path / "old.zip")
    lab.run("close")
    lab.run("restore", tmp_path / "old.zip", "--yes")
    assert lab.arrive("p1").heading == "This study has closed"


def test_a_backup_can_have_any_name(new_lab, tmp_path):
    lab = new_lab().publish()
    lab.complete("p1")
    lab.run("backup", tmp_path / "snapshot")
    assert "holds 1 trial" in lab.run("restore", tmp_path / "snapshot")


def test_restoring_over_a_damaged_database_says_what_to_do(new_lab, tmp_path):
    lab = new_lab().publish()
    lab.run("backup", tmp_path / "old.zip")
    lab.close()
    (lab.folder / "study.sqlite3").write_bytes(b"damaged" * 1000)
    with pytest.raises(CommandError, match="--study"):
        lab.run("restore", tmp_path / "old.zip", "--yes")


def test_a_backup_carries_the_studys_own_functions_and_translations(new_lab, tmp_path):
    (outside := tmp_path / "shared.py").write_text("# Outside")
    functions = {"own": {"function": "code/model.py:predict"}, "far": {"function": f"{outside}:f"}}
    lab = new_lab(models=functions).publish()
    (lab.folder / "code").mkdir()
    (lab.folder / "code/model.py").write_text("# Inside")
    (lab.folder / "nl.po").write_text("# Dutch")
    lab.run("backup", tmp_path / "study.zip")
    outside.write_text("# Changed since")

    new = new_lab()
    new.run("restore", tmp_path / "study.zip", "--yes")
    restored = [(new.folder / name).read_text() for name in ("code/model.py", "shared.py", "nl.po")]
    assert restored == ["# Inside", "# Outside", "# Dutch"]
    assert outside.read_text() == "# Changed since"


def test_restoring_keeps_a_later_amendment_but_not_another_studys_preregistration(
    new_lab, tmp_path
):
    new_lab().publish().run("backup", tmp_path / "other.zip")
    lab = new_lab(study={"hypothesis": "First"})
    lab.run("preregister")
    lab.publish().run("backup", tmp_path / "old.zip")
    lab.edit(study={"hypothesis": "Second"})
    lab.run("preregister", "--amend")
    lab.run("restore", tmp_path / "old.zip", "--yes")
    assert "Second" in (lab.folder / "preregistration.json").read_text()
    lab.run("restore", tmp_path / "other.zip", "--yes")
    assert not list(lab.folder.glob("preregistration*"))
