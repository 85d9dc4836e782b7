"""A command refuses another study's database, and a stale copy of its own."""

import multiprocessing
import os
import resource
import shutil
import signal
from itertools import count
from unittest.mock import patch

import pytest
import requests
from django.db import connections

from tests.studyapp.lab import FOUR_SITTINGS


def move_to(lab, folder, *, keep_original=False):
    connections.close_all()
    (shutil.copytree if keep_original else shutil.move)(lab.folder, folder)
    lab.folder = folder
    lab.use()


def test_after_a_move_to_postgresql_the_old_file_is_not_used(new_lab, sqlite, postgresql, tmp_path):
    lab = new_lab().publish()
    lab.complete("p1")
    lab.run("backup", tmp_path / "study.zip")
    url = postgresql.create(None)
    postgresql.use(lab.folder, url)
    assert "DATABASE_URL names another" in lab.fails("pay", "--yes")
    assert "moves from sqlite to postgresql" in lab.run("restore", tmp_path / "study.zip", "--yes")
    lab.run("pay", "--yes")
    lab.run("export")
    sheet = (lab.folder / "payments.csv").read_bytes()

    sqlite.use(lab.folder, None)
    for command in (["pay", "--yes"], ["status"], ["export"], ["serve"], ["publish", "--yes"]):
        assert "DATABASE_URL is not set" in lab.fails(*command)
    postgresql.use(lab.folder, postgresql.create(None))
    assert "holds no study" in lab.fails("publish", "--yes")
    assert (lab.folder / "payments.csv").read_bytes() == sheet
    assert not (lab.folder / "study.sqlite3").exists()


@pytest.mark.parametrize("is_a_copy", [False, True])
def test_two_folders_do_not_share_a_database(new_lab, postgresql, tmp_path, is_a_copy):
    first = new_lab(on=postgresql).publish()
    first.complete("p1")
    first.run("backup", tmp_path / "study.zip")
    second = new_lab(on=postgresql, pay={"bonus": "5"})
    if is_a_copy:
        shutil.copy(first.folder / ".database", second.folder)
    second.database_url = first.database_url
    second.use()
    restore = ["restore", tmp_path / "study.zip", "--yes"]
    for command in (["pay", "--yes"], ["export"], ["close"], ["publish", "--yes"], restore):
        assert str(first.folder) in second.fails(*command)
    first.use()
    assert "1 sitting: $0.30" in first.run("pay")


@pytest.mark.postgresql_too
def test_a_moved_folder_goes_on_but_a_copy_moves_no_money(new_lab, database, tmp_path):
    lab = new_lab("prolific", pay={"bonus": "0.10"}).publish()
    lab.complete("p1")
    move_to(lab, tmp_path / "moved")
    assert "Due for" in lab.run("pay")
    move_to(lab, tmp_path / "copy", keep_original=True)
    assert f"a copy of the study in {tmp_path / 'moved'}" in lab.fails("pay", "--yes")
    assert lab.payments() == []


@pytest.mark.parametrize("platform", ["prolific", "mturk"])
@pytest.mark.parametrize("had_begun", [False, True])
def test_finished_work_that_the_database_lacks_stops_everything(
    new_lab, platform, had_begun, tmp_path
):
    lab = new_lab(platform, design=FOUR_SITTINGS).publish()
    lab.complete("p1")
    tab = lab.arrive("p2") if had_begun else None
    lab.run("backup", tmp_path / "old.zip")
    (tab or lab.arrive("p2")).finish().hand_in()
    lab.run("restore", tmp_path / "old.zip", "--yes")
    lab.edit(pay={"bonus": "0.10"})
    lab.sandbox.requests.clear()
    for command in (["pay", "--yes", "--request-returns"], ["sync"], ["publish", "--yes"]):
        assert "1 finished submission that this database does not know" in lab.fails(*command)
    assert not any(request.is_write for request in lab.sandbox.requests)

    lab.run("sync", "--accept-unknown-work")
    printed = lab.run("pay", "--yes", "--request-returns")
    assert ("Asked for" in printed, "answers are erased or lost" in printed) == (False, True)
    assert {worker for worker, *_ in lab.payments()} == {lab.worker("p1").id}


def test_erasing_an_unpaid_finisher_does_not_look_like_a_stale_copy(new_lab):
    lab = new_lab("prolific").publish()
    (tab,) = lab.complete("p1")
    lab.run("forget", tab.worker.id, "--yes")
    assert "erased or lost" in lab.run("pay", "--yes", "--request-returns")


def test_the_sheet_outlives_the_database_and_keeps_people_from_a_second_batch(new_lab, tmp_path):
    lab = new_lab(texts=4).publish()
    lab.complete("p1", "p2")
    lab.run("backup", tmp_path / "old.zip")
    lab.run("pay", "--yes")
    lab.complete("p3")
    lab.run("pay", "--yes")
    sheet = lab.table("payments.csv")
    connections.close_all()
    (lab.folder / "study.sqlite3").unlink()
    lab.run("restore", tmp_path / "old.zip", "--yes")
    assert "Nothing is due" in lab.run("pay", "--yes")
    assert "$0.90 of" in lab.run("status")
    lab.complete("p4")
    lab.run("pay", "--yes")
    new_row = {"batch": "3", "participant": "p4", "amount": "0.30", "currency": "USD"}
    assert lab.table("payments.csv") == [*sheet, new_row]


@pytest.mark.parametrize(
    ("edited", "added"),
    [
        (
            "batch,participant,amount,currency,paid_on\n1,p1,0.30,USD,3 May",
            "\r\n2,p2,0.30,USD,\r\n",
        ),
        ("\ufeffPaid on;Batch;Participant;Amount\r\nMärz;1;p1;0,3\r\n", ";2;p2;0.30\r\n"),
        ("Pilot\n\nbatch\tparticipant\tamount\n1\tp1\t$0.30\nSum\t\t0.3\n", "2\tp2\t0.30\r\n"),
    ],
)
def test_the_sheet_is_only_added_to(new_lab, edited, added):
    lab = new_lab().publish()
    sheet = lab.folder / "payments.csv"
    lab.complete("p1")
    lab.run("pay", "--yes")
    sheet.write_bytes(edited.encode())
    lab.complete("p2")
    lab.run("pay", "--yes")
    assert sheet.read_bytes().decode() == edited + added
    lab.run("forget", "p1", "--yes")
    erased = (edited + added).replace("p1", "(erased)")
    assert sheet.read_bytes().decode().splitlines() == erased.splitlines()


@pytest.mark.parametrize("mishap", ["deleted", "no room"])
def test_an_answer_that_cannot_be_stored_is_not_acknowledged(new_lab, mishap):
    # The lack of room is made by a limit on one process.
    lab = new_lab().publish().serve("--workers", 1)
    tab = lab.arrive("p1").until("q1")
    # Until each of the server's threads has the file open.
    for _ in range(40):
        tab.open(tab.url)
    if mishap == "deleted":
        shutil.rmtree(lab.folder)
    else:
        resource.prlimit(lab.server.pid, resource.RLIMIT_FSIZE, (0, 0))
    assert (tab.send().status, tab.heading) == (500, "Something went wrong")
    assert requests.get(f"{lab.url}/health/").status_code >= 500


@pytest.mark.postgresql_too
def test_restore_waits_for_the_server_to_stop_and_keeps_promises(new_lab, database, tmp_path):
    lab = new_lab().publish()
    lab.complete("p1")
    lab.run("backup", tmp_path / "old.zip")
    lab.edit(pay={"bonus": "0.10"})
    lab.publish().serve()
    assert "A server is running" in lab.fails("restore", tmp_path / "old.zip", "--yes")
    lab.kill()
    lab.run("restore", tmp_path / "old.zip", "--yes")
    assert "$0.40" in lab.arrive("p2").text
    assert "1 sitting: $0.40" in lab.run("pay", "--yes")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("command", ["restore", "forget"])
def test_a_killed_command_is_finished_by_running_it_again(new_lab, command, tmp_path):
    for call in count(1):
        lab = new_lab().publish()
        lab.complete("leaver@example.org")
        lab.run("pay", "--yes")
        lab.run("export")
        lab.run("backup", backup := tmp_path / f"{call}.zip")
        arguments = command, backup if command == "restore" else "leaver@example.org", "--yes"
        if not is_killed_at_nth_write(lab, arguments, call):
            break
        lab.run(*arguments)
        assert list(lab.folder.rglob(".draft-*")) == []
        everything = b"".join(path.read_bytes() for path in lab.folder.iterdir() if path.is_file())
        assert (b"leaver" in everything) == (command == "restore")
        assert "$0.30 of" in lab.run("status")
    assert call > 2


def is_killed_at_nth_write(lab, arguments, call):
    def run():
        calls = count(1)
        with patch(
            "os.fsync", lambda _: next(calls) == call and os.kill(os.getpid(), signal.SIGKILL)
        ):
            lab.run(*arguments)

    connections.close_all()
    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0


def test_close_works_while_the_study_file_has_a_syntax_error(new_lab):
    lab = new_lab("prolific").publish()
    (lab.folder / "study.toml").write_text('[pay]\nbonus = "0.50')
    assert "The study is closed" in lab.run("close")
    assert lab.worker("p1").available() == []


def test_a_trial_runs_sheet_does_not_count_as_paid_in_the_real_study(new_lab):
    lab = new_lab().publish()
    lab.complete("alice")
    lab.run("pay", "--yes")
    connections.close_all()
    (lab.folder / "study.sqlite3").unlink()
    lab.database.create(lab.folder)
    assert "payments.csv was an earlier study's" in lab.publish().printed
    lab.complete("alice")
    assert "Batch 1 of" in lab.run("pay", "--yes")


def test_a_sheet_whose_numbers_were_resaved_still_knows_its_people(new_lab, tmp_path):
    lab = new_lab().publish()
    lab.complete("00123", "00456")
    lab.run("backup", tmp_path / "old.zip")
    connections.close_all()
    (lab.folder / "study.sqlite3").unlink()
    sheet = lab.folder / "payments.csv"
    sheet.write_text(
        "batch,participant,amount\n1.0,123,0.3\n1.0,456.0,0.3\n1.0,zed,1\n,Total,1.6\n"
    )
    lab.run("restore", tmp_path / "old.zip", "--yes")
    printed = lab.run("pay", "--yes")
    assert "Nothing is due" in printed
    assert "1 row there named nobody here (zed)" in printed
    lab.run("forget", "00456", "--yes")
    assert "456" not in sheet.read_text()


def test_invitations_keep_the_researchers_columns_and_outlive_a_restore(new_lab, tmp_path):
    lab = new_lab(recruit={"open": False}).publish()
    lab.run("backup", tmp_path / "old.zip")
    rows = [
        row | {"email": f"{n}@example.org"} for n, row in enumerate(lab.table("invitations.csv"))
    ]
    lines = [",".join(rows[0]), *(",".join(row.values()) for row in rows)]
    (lab.folder / "invitations.csv").write_text("\n".join(lines))
    *kept, new = lab.publish("--invitations", 3).table("invitations.csv")
    assert kept == rows
    lab.run("restore", tmp_path / "old.zip", "--yes")
    lab.complete(new["participant"], rows[0]["participant"])
    lab.run("forget", rows[0]["participant"], "--yes")
    assert lab.table("invitations.csv") == [rows[1], new]


def test_restore_keeps_a_later_reopening_and_consent(new_lab, tmp_path):
    lab = new_lab().publish()
    lab.run("close")
    lab.run("backup", tmp_path / "old.zip")
    (lab.folder / "consent.md").write_text("Newer words")
    lab.publish("--reopen").run("restore", tmp_path / "old.zip", "--yes")
    assert "Newer words" in lab.arrive("p1").text
    assert "Warning" not in lab.run("status")


def test_an_unrelated_answers_file_does_not_stop_the_five_questions_export(new_lab):
    lab = new_lab().publish()
    lab.complete("p1")
    (lab.folder / "answers.csv").write_text("name,score\nann,3\n")
    assert "answers.csv was left as it is" in lab.run("export")
    assert (len(lab.table("annotations.csv")), lab.table("answers.csv")[0]["name"]) == (1, "ann")
