from dataclasses import replace

import pytest
import requests

from hits import Arrival, Prolific, Refused, Status
from hits.sandbox.prolific import api as stand_in
from tests.hits.stage import OFFER, bonus_for


def draft(sandbox, offer=OFFER, **settings):
    Prolific(sandbox.prolific_url, **settings).create(offer, "a", 3)
    return sandbox.requests[-1].body


def test_a_draft_is_shown_to_nobody_until_it_is_opened(prolific):
    posting = prolific.client.create(OFFER, "a", 3)
    assert (posting.is_open, prolific.worker("p1").available()) == (False, [])


def test_the_draft_is_in_cents_and_minutes_and_its_description_stays_text(sandbox):
    body = draft(sandbox, replace(OFFER, minutes=9, reward=150, lease_minutes=10))
    assert (body["reward"], body["estimated_completion_time"]) == (150, 9)
    assert body["maximum_allowed_time"] == 26
    assert body["description"] == "<p>Read &lt;b&gt;short&lt;/b&gt; texts &amp; answer.</p>"
    assert "&v=1&PROLIFIC_PID={{%PROLIFIC_PID%}}&" in body["external_study_url"]


def test_filters_are_given_by_name_or_id(sandbox):
    filters = {
        "current_country_of_residence": ["united states", "0"],
        "approval-rate": {"lower": 95.0, "upper": None},
        "previous_studies_blocklist": ["5e1"],
    }
    assert draft(sandbox, filters=filters)["filters"] == [
        {"filter_id": "current-country-of-residence", "selected_values": ["1", "0"]},
        {"filter_id": "approval_rate", "selected_range": {"lower": 95}},
        {"filter_id": "previous_studies_blocklist", "selected_values": ["5e1"]},
    ]


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"fluent-language": ["English"]}, "Did you mean 'fluent-languages'"),
        ({"fluent-languages": ["Englsh"]}, "Did you mean 'English'"),
        ({"fluent-languages": []}, "one or more"),
        ({"age": ["18"]}, "takes a range"),
        ({"age": {"lower": 5}}, "filters: The selection for age is not valid"),
    ],
)
def test_a_wrong_filter_is_refused_and_makes_no_draft(prolific, sandbox, filters, message):
    with pytest.raises(Refused, match=message):
        draft(sandbox, filters=filters)
    assert prolific.client.postings(OFFER) == []


def test_dollars_are_not_published_as_pounds(sandbox):
    sandbox.currency = "GBP"
    with pytest.raises(Refused, match="workspace pays in GBP"):
        draft(sandbox)


def test_pay_below_the_floor_is_refused_with_the_least_that_would_do(prolific):
    prolific.client.check(replace(OFFER, minutes=3, reward=40))
    with pytest.raises(Refused, match=r"floor of \$8.00 an hour. Pay at least \$0.40"):
        prolific.client.check(replace(OFFER, minutes=3, reward=39))


def test_the_live_service_is_not_offered_a_loopback_url():
    with pytest.raises(Refused, match="public https"):
        Prolific().check(OFFER)
    back = Prolific().hand_back(OFFER, Arrival("p"), finished=True)
    assert back.url == "https://app.prolific.com/submissions/complete?cc=DONE1234"


def test_the_token_goes_to_the_live_api_but_not_to_a_stand_in(prolific, sandbox, monkeypatch):
    def capture(session, request, **options):
        raise InterruptedError(request.url, request.headers["Authorization"])

    monkeypatch.setenv("PROLIFIC_API_TOKEN", "secret\n")
    prolific.client.balance()
    assert "secret" not in str(sandbox.requests)
    monkeypatch.setattr(requests.Session, "send", capture)
    with pytest.raises(InterruptedError) as sent:
        Prolific().postings(OFFER)
    assert sent.value.args == ("https://api.prolific.com/api/v1/studies/", "Token secret")
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    with pytest.raises(Refused, match="Set PROLIFIC_API_TOKEN"):
        Prolific().balance()
    with pytest.raises(ValueError, match="must be https"):
        Prolific("http://stand-in.example")


def test_a_stopper_is_asked_once_to_return_is_paid_a_bonus_and_is_replaced(prolific):
    posting = prolific.publish(1)
    stopper = prolific.hand_in(prolific.arrive(posting, "p1"), finished=False)
    assert prolific.client.submissions(posting.id)[0].return_requested
    prolific.client.request_return(stopper.submission_id, "Stopped")
    assert prolific.calls("POST submissions/{id}/request-return/") == []
    prolific.worker("p1").give_back(posting.id)
    prolific.client.send_bonus(bonus_for(stopper, 10))
    assert prolific.worker("p2").available() == []
    prolific.client.refill(posting)
    prolific.work(posting, "p2")
    assert prolific.statuses(posting) == {"p1": Status.RETURNED, "p2": Status.SUBMITTED}
    assert prolific.paid() == [("bonus", "p1", 10)]


def test_a_stopped_study_does_not_pretend_to_reopen(prolific):
    posting = prolific.publish()
    prolific.client.close(posting)
    with pytest.raises(Refused, match="only when places are added"):
        prolific.client.open(posting)


@pytest.mark.parametrize(("limit", "expected"), [(1, 1), (2, 2), (None, 3)])
def test_one_person_takes_as_many_sittings_as_the_offer_allows(prolific, limit, expected):
    posting = prolific.publish(3, offer=replace(OFFER, sittings_per_person=limit))
    while prolific.worker("A1").available():
        prolific.work(posting)
    assert len(prolific.client.submissions(posting.id)) == expected


def test_paging_works_without_the_links_that_the_specification_omits(prolific, monkeypatch):
    monkeypatch.setattr(stand_in, "_listed", lambda rows, following=None: {"results": rows})
    posting = prolific.publish(101)
    for number in range(101):
        prolific.arrive(posting, f"p{number}")
    assert len(prolific.client.submissions(posting.id)) == 101
