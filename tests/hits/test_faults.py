import socket
from dataclasses import replace

import pytest

from hits import MTurk, OutcomeUnknown, Prolific, Unavailable
from hits.sandbox import Fault, Sandbox
from tests.hits.stage import OFFER, Stage, bonus_for

PAY = "POST bulk-bonus-payments/{id}/pay/"
FAULTS = {
    "throttled": Fault(429),
    "failed before": Fault(500),
    "failed after": Fault(500, applied=True),
    "request lost": Fault(drop=True),
    "reply lost": Fault(drop=True, applied=True),
}
UNCLEAR = {name: fault for name, fault in FAULTS.items() if name != "throttled"}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_on_the_first_try_of_every_call_creates_and_pays_nothing_twice(stage, fault):
    tried = {PAY, "POST studies/"}

    def spoil_first_try(request):
        call = (request.operation, str(request.body))
        if not {call, request.operation} & tried:
            tried.add(call)
            return fault

    stage.sandbox.on_request = spoil_first_try
    posting = stage.publish(2)
    stage.client.add_places(posting, 4)
    done = stage.work(posting)
    stage.client.confirm(done)
    stage.client.approve(done.submission_id)
    stage.client.send_bonus(bonus_for(done))
    stage.client.close(posting)

    assert stage.client.postings(OFFER) == [replace(posting, places=4, is_open=False)]
    assert stage.paid() == [("reward", "A1", 30), ("bonus", "A1", 150)]


@pytest.mark.parametrize("fault", UNCLEAR.values(), ids=UNCLEAR)
def test_prolifics_pay_step_is_never_repeated_when_its_outcome_is_unknown(prolific, fault):
    done = prolific.work(prolific.publish())
    prolific.spoil(PAY, fault)
    with pytest.raises(OutcomeUnknown):
        prolific.client.send_bonus(bonus_for(done))
    assert len(prolific.calls(PAY)) == 1
    shown = prolific.client.bonuses_paid(done.posting_id, done.submission_id)
    assert shown == [150] * fault.applied


def test_prolifics_pay_step_is_repeated_after_throttling(prolific):
    done = prolific.work(prolific.publish())
    prolific.spoil(PAY, Fault(429), Fault(429))
    prolific.client.send_bonus(bonus_for(done))
    assert prolific.paid() == [("bonus", "A1", 150)]


def test_a_bonus_that_could_not_be_set_up_is_known_to_be_unpaid(prolific):
    done = prolific.work(prolific.publish())
    prolific.spoil("POST submissions/bonus-payments/", *[FAULTS["reply lost"]] * 20)
    with pytest.raises(Unavailable):
        prolific.client.send_bonus(bonus_for(done))
    assert prolific.calls(PAY) == []


def test_a_draft_whose_reply_was_lost_is_found_and_not_made_again(prolific):
    prolific.spoil("POST studies/", FAULTS["reply lost"])
    assert [prolific.client.create(OFFER, "a", 3)] == prolific.client.postings(OFFER)
    assert len(prolific.calls("POST studies/")) == 1


def test_a_draft_that_cannot_be_found_after_a_failure_is_left_open(prolific):
    prolific.spoil("POST studies/", Fault(500))
    with pytest.raises(OutcomeUnknown):
        prolific.client.create(OFFER, "a", 3)
    assert len(prolific.calls("POST studies/")) == 1


def test_throttling_after_a_lost_reply_does_not_hide_that_money_may_have_moved(mturk):
    done = mturk.work(mturk.publish())
    mturk.spoil("SendBonus", FAULTS["reply lost"], *[Fault(429)] * 20)
    with pytest.raises(OutcomeUnknown):
        mturk.client.send_bonus(bonus_for(done))
    assert mturk.paid() == [("bonus", "A1", 150)]


def test_publishing_outlasts_six_throttled_tries_with_one_token(mturk):
    mturk.spoil("CreateHITWithHITType", *[Fault(429)] * 6)
    mturk.publish()
    tokens = [call.body["UniqueRequestToken"] for call in mturk.calls("CreateHITWithHITType")]
    assert (len(tokens), len(set(tokens))) == (7, 1)


def test_a_waiting_participant_is_not_held_through_every_retry_or_called_a_forger(stage):
    arrival = stage.arrive(stage.publish())
    stage.sandbox.requests.clear()
    stage.sandbox.on_request = lambda request: Fault(500)
    with pytest.raises(Unavailable):
        stage.client.confirm(arrival)
    assert len(stage.sandbox.requests) == 2


@pytest.mark.parametrize("platform", [MTurk, Prolific])
def test_a_refused_connection_means_that_nothing_happened(platform):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match="Nothing answers"):
            platform(f"http://127.0.0.1:{deaf.getsockname()[1]}").approve("3A")


def test_a_callback_sees_the_effect_before_the_client_does(stage):
    done, seen = stage.work(stage.publish()), []
    after = Fault(after=lambda: seen.append(len(stage.sandbox.payments)))
    stage.sandbox.on_request = lambda request: after if request.is_write else None
    stage.client.approve(done.submission_id)
    assert seen == [1]


def test_each_client_pays_only_at_its_own_endpoint(stage):
    with Sandbox() as other:
        bystander = Stage(other, stage.service)
        bystander.client.balance()
        calls = len(other.requests)
        stage.client.send_bonus(bonus_for(stage.work(stage.publish())))
        assert (len(other.requests), other.payments, len(stage.paid())) == (calls, [], 1)
