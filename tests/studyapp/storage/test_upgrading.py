"""A study that an earlier format left running, with forms open, goes on as it was."""

import json
import re
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor

from studyapp.design.draft import draft_design
from studyapp.design.published import load_published
from studyapp.design.registration import read_registrations
from studyapp.folder.study import load_study
from studyapp.models import Attempt, FrozenDesign, Sitting
from tests.studyapp.sittings.samples import advice

RELEASED = Path(__file__).with_name("released")
pytestmark = pytest.mark.postgresql_too


def leave_as_format_1_did(lab, backup):
    """Its files, and its database with no later migration applied."""
    connections.close_all()
    with zipfile.ZipFile(backup) as zipped:
        zipped.extractall(lab.folder)
    if connection.vendor == "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    state = MigrationExecutor(connection).migrate([("studyapp", "0001_initial")])
    with closing(sqlite3.connect(lab.folder / "study.sqlite3")) as old, transaction.atomic():
        for model in state.apps.get_app_config("studyapp").get_models():
            fields, table = model._meta.fields, model._meta.db_table
            names = ", ".join(f'"{field.column}"' for field in fields)
            rows = old.execute(f"SELECT {names} FROM {table}")
            model.objects.bulk_create(model(*map(read_cell, fields, row)) for row in rows)
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
                    cursor.execute(statement)
    (lab.folder / "study.sqlite3").unlink()


def read_cell(field, value):
    kind = field.get_internal_type()
    if kind == "DateTimeField" and value:
        return datetime.fromisoformat(value).replace(tzinfo=UTC)
    return json.loads(value) if kind == "JSONField" else value


def lasting(text):
    """Without spaces, the heading that a bonus's rules have since gained, or the seconds left."""
    return re.sub(r"Your bonus|Left when it was last loaded: \d+ seconds\.| ", "", text)


def check_that_it_goes_on(lab, stored):
    expected = json.loads((stored / "expected.json").read_text(encoding="utf-8"))
    # This migrates the database, whose rows cannot be read before.
    lab.run("status")
    lab.turn_the_clock_back_to(stored / "backup.zip")
    lab.run("export")
    (table,) = stored.glob("*.csv")
    assert (lab.folder / table.name).read_bytes() == table.read_bytes()
    assert FrozenDesign.objects.get().hash == expected["hash"]
    assert draft_design(load_study(lab.folder)).hash == expected["hash"]
    assert f"Due for {expected['due']}." in lab.run("pay")
    lab.publish()
    for name, page in expected["open_forms"].items():
        tab = lab.arrive(name)
        assert tab.form() == page["form"]
        assert lasting(tab.text) == lasting(page["text"])
        assert tab.open(tab.url, page["form"]).hidden.get("step") != page["form"]["step"]
        tab.finish()
    assert lab.complete("newcomer")


def test_a_format_1_database_migrates_where_it_is(new_lab, database):
    lab = new_lab()
    leave_as_format_1_did(lab, RELEASED / "format-1-running" / "backup.zip")
    check_that_it_goes_on(lab, RELEASED / "format-1-running")


@pytest.mark.parametrize("name", ["format-1-running", "format-2", "format-3-running", "format-4"])
def test_a_backup_of_each_format_restores(new_lab, database, name):
    lab = new_lab()
    lab.run("restore", RELEASED / name / "backup.zip", "--yes")
    check_that_it_goes_on(lab, RELEASED / name)


def test_format_4_keeps_its_preregistration_held_places_and_running_timer(new_lab, database):
    lab, backup = new_lab(), RELEASED / "format-4" / "backup.zip"
    lab.run("restore", backup, "--yes")
    lab.turn_the_clock_back_to(backup)
    (registered,) = read_registrations(lab.folder)
    assert registered.design.hash == FrozenDesign.objects.get().hash
    assert Sitting.objects.exclude(opens_at=None).count() == 2
    timed = lab.arrive(Attempt.objects.get(is_clock_running=True).participant.worker)
    lab.let_time_pass(minutes=11)
    timed.send()
    assert [row["answer"] for row in lab.answers() if row["timed_out"] == "true"] == [""]


def test_a_study_keeps_the_minutes_that_an_earlier_release_advertised(new_lab, database):
    survey = {"name": "survey", "per_block": True, "screens": [{"ask": ["a", "b", "c"]}]}
    scales = {key: {"prompt": "Sure?", "type": "scale", "ends": ["No", "Yes"]} for key in "abc"}
    table = advice(3, assign="within", after=[survey], **scales)
    design = {"seconds_per_item": 30, "attention_checks": 0}
    new_lab(protocol=table, texts=3, design=design).publish()
    # The introduction and three texts take 150 seconds, and the survey 30 after each of 3 blocks.
    assert load_published().terms.minutes == 4
    rules = FrozenDesign.objects.get().rules
    del rules["times_longest_path"]
    FrozenDesign.objects.update(rules=rules)
    assert load_published().terms.minutes == 3
