from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db.models import F

from hits.sandbox import Fault
from studyapp.models import Payment

pytestmark = pytest.mark.usefixtures("database")
PLATFORMS = pytest.mark.parametrize("platform", ["prolific", "mturk"])


def amounts(lab):
    return sorted((kind, amount) for _, kind, amount in lab.payments())


@PLATFORMS
@pytest.mark.postgresql_too
def test_each_person_is_paid_once_and_only_with_yes(new_lab, platform):
    lab = new_lab(platform).publish()
    tabs = lab.complete("p1", "p2")
    assert "Due for 2 rewards: $0.60" in lab.run("pay")
    assert "$0.60, to 2 people" in lab.run("status")
    assert lab.payments() == []
    lab.run("pay", "--yes")
    assert "Nothing is due" in lab.run("pay", "--yes")
    assert lab.payments() == [(tab.worker.id, "reward", 30) for tab in tabs]
    paid = sum(payment.amount + payment.fee for payment in lab.sandbox.payments)
    assert f"$0.{paid} of $400.00" in lab.run("status")


@PLATFORMS
def test_work_saved_but_not_handed_in_is_listed_and_paid_later(new_lab, platform):
    lab = new_lab(platform, pay={"bonus": "0.10"}).publish()
    tab = lab.arrive("p1").finish()
    assert f"not yet handed in on the platform ({tab.submission})" in lab.run("pay", "--yes")
    assert lab.payments() == []
    tab.open(tab.url).hand_in()
    lab.run("pay", "--yes")
    assert amounts(lab) == [("bonus", 10), ("reward", 30)]


def test_a_finisher_whom_prolific_timed_out_is_paid_by_bonus(new_lab):
    lab = new_lab("prolific").publish()
    tab = lab.arrive("p1").until("q4")
    lab.sandbox.time_out(tab.submission)
    tab.finish()
    lab.run("pay", "--yes")
    lab.run("pay", "--yes")
    assert amounts(lab) == [("bonus", 30)]


@PLATFORMS
@pytest.mark.postgresql_too(platform="prolific")
def test_work_that_the_platform_approved_by_itself_is_not_paid_again(new_lab, platform):
    lab = new_lab(platform).publish()
    lab.complete("p1")
    lab.sandbox.advance(31 * 86_400)
    assert "Nothing is due" in lab.run("pay", "--yes")
    assert amounts(lab) == [("reward", 30)]
    assert Payment.objects.get().amount == 30


@PLATFORMS
@pytest.mark.postgresql_too
def test_raising_the_bonus_tops_up_only_the_difference(new_lab, platform):
    lab = new_lab(platform).publish()
    lab.complete("p1")
    for bonus in ("0.10", "0.10", "0.20", "0.05"):
        lab.edit(pay={"bonus": bonus})
        lab.run("pay", "--yes")
    assert amounts(lab) == [("bonus", 10), ("bonus", 10), ("reward", 30)]


@pytest.mark.postgresql_too
def test_a_prolific_stopper_is_paid_for_finished_items_once_they_return(new_lab):
    lab = new_lab("prolific", texts=3, design={"items_per_sitting": 3}).publish()
    tab = lab.arrive("p1").answer(2).until("q3").stop().hand_in()
    assert "$0.60" in tab.text
    assert "once they return the submission" in lab.run("pay", "--yes")
    assert lab.payments() == []
    tab.worker.give_back(tab.posting)
    lab.run("pay", "--yes")
    assert amounts(lab) == [("bonus", 60)]


def test_an_mturk_stopper_submits_for_the_whole_reward_unless_they_did_nothing(new_lab):
    lab = new_lab("mturk", design={"items_per_sitting": 2, "raters": 2}).publish()
    lab.arrive("p1").answer(1).stop().hand_in()
    idle = lab.arrive("p2").stop()
    assert "return this HIT" in idle.text
    assert "externalSubmit" not in idle.html
    lab.run("pay", "--yes")
    assert lab.payments() == [("AP1", "reward", 60)]


def test_a_return_is_requested_only_when_asked_and_nobody_is_rejected(new_lab):
    lab = new_lab("prolific").publish()
    worker = lab.worker("p1")
    worker.accept(worker.available()[0])
    worker.submit(f"{lab.sandbox.url}/submissions/complete?cc=guess")
    lab.sandbox.requests.clear()
    assert "--request-returns" in lab.run("pay", "--yes")
    lab.run("pay", "--request-returns")
    lab.run("pay", "--yes", "--request-returns")
    writes = [request.operation for request in lab.sandbox.requests if request.is_write]
    assert writes == ["POST submissions/{id}/request-return/"]


def test_a_bonus_in_doubt_is_resent_only_on_request_and_after_an_hour(new_lab):
    lab = new_lab("prolific", pay={"bonus": "0.10"}).publish()
    lab.complete("p1")
    lab.sandbox.on_request = lambda request: request.path.endswith("/pay/") and Fault(drop=True)
    with pytest.raises(CommandError, match="safe to run pay again"):
        lab.run("pay", "--yes")
    lab.sandbox.on_request = None
    assert "does not show yet" in lab.run("pay", "--yes", "--resend-unknown")
    Payment.objects.update(recorded_at=F("recorded_at") - timedelta(hours=2))
    lab.run("pay", "--resend-unknown")
    lab.run("pay", "--yes")
    assert amounts(lab) == [("reward", 30)]
    lab.run("pay", "--yes", "--resend-unknown")
    assert amounts(lab) == [("bonus", 10), ("reward", 30)]


def test_a_bonus_that_shows_late_is_not_sent_again(new_lab):
    lab = new_lab("prolific", pay={"bonus": "0.10"}).publish()
    lab.complete("p1")
    lab.sandbox.bonus_delay = 300
    lost = Fault(drop=True, applied=True)
    lab.sandbox.on_request = lambda request: request.path.endswith("/pay/") and lost
    with pytest.raises(CommandError):
        lab.run("pay", "--yes")
    assert "does not show yet" in lab.run("pay", "--yes")
    lab.sandbox.advance(301)
    assert "does not show yet" not in lab.run("pay", "--yes")
    assert amounts(lab) == [("bonus", 10), ("reward", 30)]


@PLATFORMS
def test_the_endpoint_is_the_one_that_was_published_to(new_lab, platform):
    lab = new_lab(platform, pay={"bonus": "0.10"}).publish()
    lab.complete("p1")
    lab.edit(recruit={"endpoint_url": f"{lab.url}/elsewhere/"})
    lab.run("pay", "--yes")
    assert amounts(lab) == [("bonus", 10), ("reward", 30)]


def test_the_21st_participant_is_paid_too(new_lab):
    lab = new_lab("prolific", texts=21).publish()
    lab.complete(*(f"p{number}" for number in range(21)))
    lab.run("pay", "--yes")
    assert amounts(lab) == [("reward", 30)] * 21
