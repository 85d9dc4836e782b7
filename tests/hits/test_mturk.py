import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from hits import Cost, MTurk, Posting, Refused, Status
from tests.hits.stage import OFFER, bonus_for, plain_boto3


def test_without_an_endpoint_it_says_that_the_service_closed_and_calls_nobody(monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *args: pytest.fail("opened a socket"))
    closed, posting = MTurk(), Posting("a", "3H", 5, True)
    for call in (
        closed.balance,
        lambda: closed.check(OFFER),
        lambda: closed.create(OFFER, "a", 5),
        lambda: closed.postings(OFFER),
        lambda: closed.close(posting),
        lambda: closed.approve("3A"),
    ):
        with pytest.raises(Refused, match=r"closed on 2026-09-30.*Prolific.*link"):
            call()
    assert closed.cost(30, 5) == Cost(150, 30)


def test_a_stand_in_needs_no_credentials_and_boto3_is_not_loaded_until_then(sandbox, tmp_path):
    script = f"""
import sys, hits
assert not {{"boto3", "requests", "pandas"}} & set(sys.modules)
def only_the_stand_in(event, arguments):
    if event == "socket.connect" and "http://%s:%d" % arguments[1][:2] != {sandbox.url!r}:
        sys.exit("tried another address")
sys.addaudithook(only_the_stand_in)
print(hits.MTurk({sandbox.url!r}).balance().amount)
"""
    bare = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    bare |= {"HOME": str(tmp_path), "AWS_EC2_METADATA_DISABLED": "true"}
    run = subprocess.run([sys.executable, "-c", script], env=bare, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("1000000\n", "")


def test_a_content_warning_brings_the_adult_content_rules(mturk, sandbox):
    client = MTurk(sandbox.url, countries=["us", "GB"])
    posting = client.create(replace(OFFER, content_warning="Insults."), "a", 5)
    hit = plain_boto3(sandbox).get_hit(HITId=posting.id)["HIT"]
    rules = {
        rule.pop("QualificationTypeId")[-2:]: rule for rule in hit["QualificationRequirements"]
    }
    assert "adult content" in hit["Title"]
    assert hit["Description"].endswith("Insults.")
    assert (hit["Reward"], hit["AssignmentDurationInSeconds"]) == ("0.30", 1800)
    assert rules == {
        "L0": {"Comparator": "GreaterThanOrEqualTo", "IntegerValues": [95]},
        "40": {"Comparator": "GreaterThanOrEqualTo", "IntegerValues": [100]},
        "71": {"Comparator": "In", "LocaleValues": [{"Country": "US"}, {"Country": "GB"}]},
        "60": {"Comparator": "EqualTo", "IntegerValues": [1], "ActionsGuarded": "PreviewAndAccept"},
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"currency": "GBP"}, "only in dollars"),
        ({"title": "x" * 129}, "1 to 128 characters in the title"),
        ({"title": "x" * 52, "content_warning": "Insults."}, "1 to 51 characters in the title"),
        ({"description": "x" * 2001}, "1 to 2000"),
    ],
)
def test_an_offer_past_a_limit_is_refused_before_any_call(mturk, change, message):
    with pytest.raises(Refused, match=message):
        mturk.client.check(replace(OFFER, **change))


def test_more_than_a_page_of_hits_is_found_after_their_tokens_expire(mturk):
    made = [mturk.client.create(OFFER, f"list-{number}", 5) for number in range(101)]
    mturk.sandbox.advance(2 * 86_400)
    assert mturk.client.postings(OFFER) == made
    assert len(mturk.calls("CreateHITType")) == 1


def test_a_returned_assignments_id_goes_to_the_next_worker_who_alone_is_paid(mturk):
    posting = mturk.publish(1)
    leaver = mturk.arrive(posting, "A1")
    mturk.worker("A1").give_back(posting.id)
    finisher = mturk.arrive(posting, "A2")
    assert finisher.submission_id == leaver.submission_id
    with pytest.raises(Refused, match="not accepted"):
        mturk.hand_in(leaver)
    mturk.hand_in(finisher)
    with pytest.raises(Refused, match="did not submit"):
        mturk.client.send_bonus(bonus_for(leaver))
    mturk.client.send_bonus(bonus_for(finisher))
    assert mturk.statuses(posting) == {"A2": Status.SUBMITTED}
    assert mturk.paid() == [("bonus", "A2", 150)]


def test_a_bonus_before_submission_is_refused_and_can_be_sent_later(mturk):
    arrival = mturk.arrive(mturk.publish())
    with pytest.raises(Refused, match="does not exist"):
        mturk.client.send_bonus(bonus_for(arrival))
    mturk.client.send_bonus(bonus_for(mturk.hand_in(arrival)))
    assert mturk.paid() == [("bonus", "A1", 150)]


def test_a_bonus_is_paid_once_even_after_its_token_expires(mturk):
    done = mturk.work(mturk.publish())
    mturk.client.send_bonus(bonus_for(done))
    mturk.sandbox.advance(2 * 86_400)
    mturk.client.send_bonus(bonus_for(done))
    assert len(mturk.paid()) == 1
    mturk.client.send_bonus(bonus_for(done, key="another"))
    assert len(mturk.paid()) == 2


def test_a_rejected_assignment_is_not_reported_as_approved(mturk, sandbox):
    done = mturk.work(mturk.publish())
    plain_boto3(sandbox).reject_assignment(AssignmentId=done.submission_id, RequesterFeedback="No")
    with pytest.raises(Refused, match="status of: Submitted"):
        mturk.client.approve(done.submission_id)


def test_an_unreadable_answer_does_not_block_the_others(mturk, sandbox):
    posting = mturk.publish()
    form = {"assignmentId": mturk.arrive(posting, "A1").submission_id, "code": "\x01"}
    mturk.worker("A1").submit(f"{sandbox.url}/mturk/externalSubmit", form)
    mturk.work(posting, "A2")
    assert [s.answers for s in mturk.client.submissions(posting.id)] == [{}, {"code": "DONE1234"}]
