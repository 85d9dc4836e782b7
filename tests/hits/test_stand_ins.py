"""The stand-ins, called without our clients, fail in the ways that the services do."""

from dataclasses import replace

import pytest
import requests
from botocore.exceptions import ClientError

from hits import Refused
from hits.sandbox import Sandbox
from tests.hits.stage import OFFER, plain_boto3, plain_http

QUESTION = (
    '<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/'
    '2006-07-14/ExternalQuestion.xsd"><ExternalURL>https://study.example/?a=1&amp;b=2'
    "</ExternalURL><FrameHeight>0</FrameHeight></ExternalQuestion>"
)
HIT = {
    "Title": "T",
    "Description": "D",
    "Reward": "0.30",
    "AssignmentDurationInSeconds": 60,
    "LifetimeInSeconds": 3600,
    "Question": QUESTION,
}


def turk_error(call, **parameters):
    with pytest.raises(ClientError) as caught:
        call(**parameters)
    assert caught.value.response["Error"]["Code"] == "RequestError"
    return caught.value.response["TurkErrorCode"].removeprefix("AWS.MechanicalTurk.")


def test_mturk_enforces_the_limits_that_botocore_does_not(sandbox):
    boto = plain_boto3(sandbox)
    for change, code in [
        ({"Title": "x" * 129}, "ParameterValidationError"),
        ({"Reward": "$0.123"}, "ParameterValidationError"),
        ({"UniqueRequestToken": "x" * 65}, "ParameterValidationError"),
        ({"LifetimeInSeconds": 29}, "ParameterValidationError"),
        ({"Question": QUESTION.replace("https:", "http:")}, "ParameterValidationError"),
        ({"Question": QUESTION.replace("&amp;", "&")}, "XMLParseError"),
        ({"MaxAssignments": 10**6}, "InsufficientFunds"),
    ]:
        assert turk_error(boto.create_hit, **HIT | change) == code
    assert boto.list_hits()["HITs"] == []


def test_mturk_remembers_a_token_for_one_day(sandbox):
    boto = plain_boto3(sandbox)
    boto.create_hit(**HIT, UniqueRequestToken="t")
    assert turk_error(boto.create_hit, **HIT, UniqueRequestToken="t") == "HitAlreadyExists"
    sandbox.advance(86_400)
    boto.create_hit(**HIT, UniqueRequestToken="t")
    assert [hit["HITStatus"] for hit in boto.list_hits()["HITs"]] == ["Reviewable", "Assignable"]


def test_mturk_pages_by_ten_and_lets_one_worker_take_several_hits(mturk, sandbox):
    boto = plain_boto3(sandbox)
    ids = [boto.create_hit(**HIT)["HIT"]["HITId"] for _ in range(11)]
    assert [page["NumResults"] for page in boto.get_paginator("list_hits").paginate()] == [10, 1]
    assert all(map(mturk.worker("A1").accept, ids))


def test_mturk_refuses_a_second_approval_and_a_tenth_place(mturk, sandbox):
    boto, posting = plain_boto3(sandbox), mturk.publish(9)
    done = mturk.work(posting).submission_id
    boto.approve_assignment(AssignmentId=done)
    assert turk_error(boto.approve_assignment, AssignmentId=done) == "InvalidAssignmentState"
    with pytest.raises(Refused, match="InvalidMaximumAssignmentsIncrease"):
        mturk.client.add_places(posting, 10)


def test_external_submit_needs_an_accepted_hit_and_a_field_and_keeps_every_value(mturk, sandbox):
    def submit(**form):
        return requests.post(f"{sandbox.url}/mturk/externalSubmit", form).status_code

    posting = mturk.publish()
    held = mturk.arrive(posting).submission_id
    assert submit(assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE", a="1") == 400
    assert submit(assignmentId=held, hitId=posting.id) == 400
    assert submit(assignmentId=held, hitId=posting.id, a=["1", "é"]) == 200
    assert mturk.client.submissions(posting.id)[0].answers == {"a": "1|é"}


def test_prolific_pages_by_twenty_and_a_page_past_the_end_is_not_found(prolific, sandbox):
    posting = prolific.publish(40)
    for number in range(40):
        prolific.arrive(posting, f"p{number}")
    path = f"submissions/?study={posting.id}&page="
    first, last, past = (plain_http(sandbox, "GET", path + number) for number in "123")
    assert len(first.json()["results"]) == 20
    assert first.json()["_links"]["next"]["href"].endswith("page=2")
    assert (last.json()["_links"]["next"]["href"], past.status_code) == (None, 404)


def test_prolific_reads_a_bonus_in_whole_currency_pays_it_twice_and_shows_it_late(
    prolific, sandbox
):
    sandbox.bonus_delay = 120
    done = prolific.work(prolific.publish())
    body = {"study_id": done.posting_id, "csv_bonuses": "A1,30"}
    bulk = plain_http(sandbox, "POST", "submissions/bonus-payments/", body).json()
    for _ in range(2):
        plain_http(sandbox, "POST", f"bulk-bonus-payments/{bulk['id']}/pay/")
    assert prolific.paid() == [("bonus", "A1", 3000)] * 2
    assert prolific.client.bonuses_paid(done.posting_id, done.submission_id) == []
    sandbox.advance(120)
    assert prolific.client.bonuses_paid(done.posting_id, done.submission_id) == [3000, 3000]


@pytest.mark.parametrize("change", [{"reward": 99}, {"total_available_places": 2}])
def test_prolific_freezes_a_published_study(prolific, sandbox, change):
    reply = plain_http(sandbox, "PATCH", f"studies/{prolific.publish(3).id}/", change)
    assert (reply.status_code, list(reply.json()["error"]["detail"])) == (400, list(change))


def test_a_studys_title_stays_text_on_the_workers_site(stage):
    stage.publish(offer=replace(OFFER, title="<script>1</script>"))
    html = requests.get(f"{stage.sandbox.url}/{stage.service}/").text
    assert "&lt;script&gt;1" in html
    assert "<script>" not in html


def test_a_simulated_worker_hands_work_only_to_its_own_stand_in(prolific):
    with Sandbox() as other, pytest.raises(Refused, match="only to the stand-in"):
        prolific.worker("p1").submit(f"{other.url}/submissions/complete?cc=DONE1234")


def test_a_port_in_use_is_named(sandbox):
    port = int(sandbox.url.rpartition(":")[2])
    with pytest.raises(ValueError, match=f"port {port}"):
        Sandbox(port)
