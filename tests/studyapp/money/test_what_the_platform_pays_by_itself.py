"""Platforms approve what nobody reviews, so the budget and the ledger must allow for it."""

import pytest
from django.core.management import CommandError

from hits.sandbox import Fault
from studyapp.models import Attempt
from tests.studyapp.tab import Tab

pytestmark = pytest.mark.usefixtures("database")
A_MONTH = 31 * 86_400


def submit_without_work(lab, worker):
    worker.submit(f"{lab.sandbox.url}/submissions/complete?cc=guess")


def test_no_place_is_added_that_would_pass_the_budget(new_lab):
    lab = new_lab("prolific", texts=1, pay={"budget": "0.79"}).publish()
    submit_without_work(lab, lab.arrive("p1").worker)
    with pytest.raises(CommandError, match=r"costs \$0.80"):
        lab.publish()
    lab.edit(pay={"budget": "0.80"})
    lab.publish().complete("p2")
    lab.sandbox.advance(A_MONTH)
    assert lab.charged == 80


def test_a_reward_for_unfinished_work_counts_against_recruiting(new_lab):
    lab = new_lab("prolific", pay={"budget": "0.80"}).publish()
    submit_without_work(lab, lab.arrive("p1").worker)
    lab.sandbox.advance(A_MONTH)
    lab.run("sync")
    assert "would cost $1.20" in lab.run("status")


@pytest.mark.parametrize("has_finished", [True, False])
def test_a_bonus_leaves_room_for_the_rewards_still_to_come(new_lab, has_finished):
    lab = new_lab("mturk", pay={"budget": "0.90"}).publish()
    lab.complete("p1")
    slow = lab.arrive("p2").until("q5")
    if has_finished:
        slow.finish()
    lab.edit(pay={"bonus": "0.40"})
    with pytest.raises(CommandError, match=r"costs \$1.68"):
        lab.run("pay", "--yes")
    slow.finish().hand_in()
    lab.sandbox.advance(A_MONTH)
    assert lab.charged == 72


@pytest.mark.parametrize("approved", [True, False])
def test_work_done_after_handing_in_is_paid_once(new_lab, approved):
    lab = new_lab("prolific").publish()
    worker = lab.worker("p1")
    entry = worker.accept(worker.available()[0])
    submit_without_work(lab, worker)
    lab.run("sync")
    Tab().open(entry).finish()
    lab.sandbox.advance(A_MONTH * approved)
    assert "no finished work" not in lab.run("pay", "--yes", "--request-returns")
    assert lab.payments() == [(worker.id, "reward", 30)]


def test_a_submission_that_was_paid_earns_nothing_more_after_forget(new_lab):
    lab = new_lab("prolific").publish()
    (tab,) = lab.complete("p1")
    lab.run("pay", "--yes")
    lab.run("forget", tab.worker.id, "--yes")
    assert Tab().open(tab.entry).heading == "You have already taken part"
    assert Attempt.objects.count() == 0


def test_work_paid_as_a_bonus_that_comes_up_for_review_is_named(new_lab):
    lab = new_lab("prolific").publish()
    tab = lab.arrive("p1").finish()
    lab.sandbox.time_out(tab.submission)
    lab.run("pay", "--yes")
    assert "twice" not in lab.run("status")
    Attempt.objects.update(platform_status="submitted")
    assert f"({tab.submission}): approval would pay twice" in lab.run("status")


def test_one_unreadable_submission_does_not_hold_up_other_peoples_pay(new_lab):
    lab = new_lab("prolific").publish()
    gone = lab.arrive("p1").finish()
    lab.sandbox.time_out(gone.submission)
    (other,) = lab.complete("p2")
    lab.sandbox.on_request = lambda request: gone.submission in request.path and Fault(status=404)
    with pytest.raises(CommandError, match=gone.submission):
        lab.run("pay", "--yes")
    assert lab.payments() == [(other.worker.id, "reward", 30)]
