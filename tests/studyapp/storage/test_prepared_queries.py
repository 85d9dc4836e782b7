"""The quick ways to read and write rows, against Django's own."""

import sqlite3
from contextlib import closing

import pytest
from django.db.backends.sqlite3.base import SQLiteCursorWrapper
from django.forms import model_to_dict

from studyapp.models import Attempt
from studyapp.money.owed import with_work_and_payments
from studyapp.storage.sqlite.base import Cursor
from studyapp.storage.statements import find, instances, update


@pytest.mark.parametrize("query", ["a = %s AND b IN (%s, %s)", "a LIKE '%%s' || %s", "a %% 2", "1"])
def test_placeholders_are_rewritten_as_django_does(query):
    with closing(sqlite3.connect(":memory:")) as database:
        ours, theirs = (database.cursor(kind) for kind in (Cursor, SQLiteCursorWrapper))
        assert ours.convert_query(query) == theirs.convert_query(query)


@pytest.mark.postgresql_too
def test_rows_are_read_and_written_as_the_orm_does(new_lab, database):
    lab = new_lab().publish()
    lab.complete("p1")
    Attempt.objects.update(feedback="50%s", example_answers={"a": "é"})
    plain = Attempt.objects.get()
    found = find(Attempt, joined=("sitting", "participant"), key=plain.key)
    (annotated,) = instances(Attempt, with_work_and_payments)
    for row in (found, annotated):
        assert model_to_dict(row) == model_to_dict(plain)
        assert model_to_dict(row.sitting) == model_to_dict(plain.sitting)
        assert (row.participant.worker, row.ended_at.utcoffset().seconds) == ("p1", 0)
    assert (annotated.paid, annotated.in_doubt) == (0, 0)

    found.outcome, found.example_answers, found.copies = Attempt.Outcome.STOPPED, {}, 3
    update(found)
    assert model_to_dict(Attempt.objects.get()) == model_to_dict(found)
