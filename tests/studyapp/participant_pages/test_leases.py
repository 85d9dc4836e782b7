import pytest
from django.db import connection

from studyapp.models import Attempt, Participant, Sitting
from studyapp.sittings import leases
from tests.studyapp.tab import Tab

pytestmark = pytest.mark.usefixtures("database")
FULL = "All places are taken"


def reasons(lab):
    return [row["exclusion_reason"] for row in lab.exported()]


@pytest.mark.postgresql_too
def test_an_expired_lease_reopens_its_place(new_lab):
    lab = new_lab(texts=1).publish()
    lab.arrive("p1").until("q3")
    assert lab.arrive("p2").heading == FULL
    assert Participant.objects.count() == 1
    lab.let_time_pass(minutes=31)
    lab.complete("p2")
    assert reasons(lab) == ["unfinished sitting", ""]


@pytest.mark.postgresql_too
def test_a_newcomer_who_loses_the_last_place_is_told_that_it_is_full(new_lab, monkeypatch):
    lab, lost = new_lab(texts=1).publish(), []
    # A rival holds the row's lock, and commits just after our next query.
    monkeypatch.setattr(leases, "take", lambda *_, **__: lost.append(True))

    def rival_commits(execute, *query):
        result = execute(*query)
        if lost and lost.pop():
            Sitting.objects.update(is_filled=True)
        return result

    with connection.execute_wrapper(rival_commits):
        assert lab.arrive("p1").heading == FULL


def test_answering_keeps_a_lease_alive(new_lab):
    lab = new_lab(texts=1).publish()
    tab = lab.arrive("p1").until("q1")
    for _ in range(3):
        lab.let_time_pass(minutes=20)
        tab.send()
    assert lab.arrive("p2").heading == FULL


def test_late_work_counts_if_its_place_is_still_open(new_lab):
    lab = new_lab(texts=1).publish()
    late = lab.arrive("p1").until("q3")
    lab.let_time_pass(days=5)
    late.send()
    assert lab.arrive("p2").heading == FULL
    late.finish()
    assert reasons(lab) == [""]


@pytest.mark.parametrize("late_finishes_first", [True, False])
@pytest.mark.postgresql_too
def test_when_two_finish_one_place_both_are_paid_and_one_counts(new_lab, late_finishes_first):
    lab = new_lab(texts=1).publish()
    late = lab.arrive("p1").until("q3")
    lab.let_time_pass(minutes=31)
    next_in_line = lab.arrive("p2")
    for tab in [late, next_in_line][:: 1 if late_finishes_first else -1]:
        tab.finish()
    assert reasons(lab) == ["place already filled", ""]
    assert "2 sittings: $0.60" in lab.run("pay", "--yes")


def test_someone_who_never_began_is_given_another_place_or_none(new_lab):
    lab = new_lab(texts=2).publish()
    idle, other_idle = lab.arrive("p1"), lab.arrive("p2")
    lab.let_time_pass(minutes=31)
    lab.complete("p3")
    idle.finish()
    assert other_idle.send().heading == FULL
    assert reasons(lab) == ["", ""]


def test_days_after_losing_the_place_a_person_keeps_what_they_earned(new_lab):
    lab = new_lab(design={"items_per_sitting": 2}).publish()
    late = lab.arrive("p1").answer(1)
    lab.let_time_pass(days=2)
    lab.complete("p2")
    assert "you have earned $0.30" in late.send().text


def test_a_returned_assignments_id_goes_to_the_next_worker(new_lab):
    lab = new_lab("mturk", texts=1).publish()
    first = lab.arrive("p1").until("q2")
    first.worker.give_back(first.posting)
    (second,) = lab.complete("p2")
    assert second.submission == first.submission
    lab.edit(pay={"bonus": "0.05"})
    lab.run("pay", "--yes")
    assert lab.payments() == [("AP2", "bonus", 5), ("AP2", "reward", 30)]


@pytest.mark.parametrize("timed_out", [True, False])
def test_a_prolific_return_frees_the_place_before_any_sync(new_lab, timed_out):
    lab = new_lab("prolific", texts=1).publish()
    first = lab.arrive("p1").until("q2")
    if timed_out:
        lab.sandbox.time_out(first.submission)
    else:
        first.worker.give_back(first.posting)
    lab.complete("p2")
    assert reasons(lab) == ["unfinished sitting", ""]


def test_the_limit_for_one_person_holds_across_hits(new_lab):
    lab = new_lab("mturk", design={"sittings_per_person": 1}).publish()
    lab.complete("p1")
    again = lab.arrive("p1")
    assert again.heading == "You have already taken part"
    assert "return this HIT" in again.text


def test_an_arrival_from_another_study_takes_no_place(new_lab):
    lab = new_lab("prolific").publish()
    worker = lab.worker("p1")
    (study,) = worker.available()
    entry = worker.accept(study)
    assert Tab().open(entry.replace(study, "f" * 24)).status == 400
    assert Tab().open(entry.replace("SESSION_ID=", "SESSION_ID=f")).status == 400
    assert Attempt.objects.count() == 0
