"""A crowd's size follows from the work of one page, which is counted here instead of timed."""

import asyncio
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from django.db import connection
from django.db.models.sql.compiler import SQLCompiler

from benchmarks.waits.crowds import largest
from studyapp.design.published import load_published
from studyapp.design.rules import Rules
from studyapp.models import Attempt, FrozenDesign
from studyapp.results.answer_files import AnswerFile
from studyapp.results.exclusions import excluded_attempts, reasons
from studyapp.results.export import as_read, export, files_for
from tests.studyapp.lab import FOUR_SITTINGS


@contextmanager
def counting():
    work = Counter()

    def counted(name, act):
        return lambda *arguments, **options: work.update([name]) or act(*arguments, **options)

    with (
        connection.execute_wrapper(counted("queries", lambda run, *query: run(*query))),
        patch.object(SQLCompiler, "__init__", counted("built", SQLCompiler.__init__)),
        patch.object(Rules, "model_validate", counted("rules checked", Rules.model_validate)),
    ):
        yield work


def test_an_arrival_and_an_answer_make_few_queries_and_an_answer_builds_none(new_lab):
    lab = new_lab(design=FOUR_SITTINGS).publish()
    lab.complete("first")
    with counting() as arrival:
        tab = lab.arrive("second")
    tab.until("q2")
    with counting() as answer:
        tab.send()
    assert tab.field == "q3"
    assert arrival["queries"] <= 24
    assert arrival["built"] <= 10
    assert answer == {"queries": 12}


def test_a_change_that_another_process_stores_is_seen_by_the_next_page(new_lab):
    new_lab().publish()
    rules = load_published().design.rules
    FrozenDesign.objects.update(rules=rules | {"pay": rules["pay"] | {"bonus": "0.07"}})
    assert load_published().terms.rules.pay.bonus == 7


def test_no_excluded_attempt_is_passed_over_as_plain(new_lab):
    limits = {"min_seconds_per_item": 2, "copies": 2, "tab_leaves": 2, "failed_checks": 1}
    lab = new_lab(design={"assistance": ["count"]}, exclusions=limits).publish()
    lab.complete("p1")
    Attempt.objects.update(seconds_per_item=2)
    plain, rules = Attempt.objects.get(), load_published().rules
    assert not excluded_attempts(rules)
    # Every number is tried, so that a rule on a new one cannot be forgotten.
    kinds = ("PositiveIntegerField", "FloatField")
    numbers = [field.name for field in Attempt._meta.fields if field.get_internal_type() in kinds]
    changes = [{name: number} for name in numbers for number in (0, 9)]
    for change in [*changes, {"outcome": ""}, {"returned": Attempt.Return.WITHDRAWAL}]:
        Attempt.objects.update(**change)
        assert bool(excluded_attempts(rules)) == bool(reasons(Attempt.objects.get(), rules)), change
        plain.save()


def test_an_archives_table_is_the_export_as_it_would_be_read_back(new_lab):
    lab = new_lab(design=FOUR_SITTINGS | {"assistance": ["count"]}).publish()
    lab.complete("p1")
    lab.arrive("p2").until("q3")
    study = load_published()
    export(study, files := files_for(study.terms, lab.folder))
    for table, path in files:
        direct = as_read(table.rows(study), table.columns)
        assert direct.to_dict("split") == AnswerFile.read(path).table.to_dict("split")


@pytest.mark.parametrize("guess", [0, 400, 850, 5000])
def test_the_benchmark_finds_the_largest_crowd_from_any_guess(guess):
    async def found(truth):
        async def holds(size):
            return size <= truth

        return await largest(holds, guess, 2000)

    truths = [0, 50, 800, 850, 2000]
    assert [asyncio.run(found(truth)) for truth in truths] == truths
