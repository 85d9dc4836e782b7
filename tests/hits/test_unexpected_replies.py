"""A reply of a shape that Prolific does not document is a `PlatformError`, never a traceback."""

import json

import pytest
import requests

from hits import OutcomeUnknown, PlatformError
from hits.prolific import api
from tests.hits.stage import OFFER, bonus_for

ODD = [
    "{}",
    "[]",
    "null",
    '{"results": null}',
    '{"results": [1]}',
    '{"results": [{"id": 5, "internal_name": 5}]}',
    '{"results": [], "_links": {"next": "more"}}',
    '{"id": "a", "status": ["ACTIVE"], "total_cost": "a lot", "total_amount": NaN}',
    pytest.param("[" * 100_000, id="deep"),
]


def reply_with(monkeypatch, text):
    response = requests.Response()
    response.status_code, response._content = 200, text.encode()
    monkeypatch.setattr(requests.Session, "request", lambda *_, **__: response)


@pytest.mark.parametrize("text", ODD)
def test_every_call_names_the_reply_that_it_cannot_read(prolific, monkeypatch, text):
    posting = prolific.publish()
    arrival, client = prolific.work(posting), prolific.client
    reply_with(monkeypatch, text)
    for call, *arguments in [
        (client.balance,),
        (client.quoted_fee, 30),
        (client.postings, OFFER),
        (client.postings, OFFER, {posting.key: posting.id}),
        (client.create, OFFER, "b", 1),
        (client.add_places, posting, 9),
        *((method, posting) for method in (client.open, client.refill, client.pause, client.close)),
        (client.submissions, posting.id),
        (client.confirm, arrival),
        (client.approve, arrival.submission_id),
        (client.request_return, arrival.submission_id, "Why"),
        (client.send_bonus, bonus_for(arrival)),
        (client.bonuses_paid, posting.id, arrival.submission_id),
    ]:
        with pytest.raises(PlatformError, match=r"reply to \w+ \S+ is not as its API documents"):
            call(*arguments)


def test_an_unreadable_reply_to_a_payment_leaves_it_in_doubt_and_unrepeated(prolific, monkeypatch):
    arrival, content = prolific.work(prolific.publish()), api._content
    monkeypatch.setattr(
        api, "_content", lambda what, reply: [] if what.endswith("/pay/") else content(what, reply)
    )
    with pytest.raises(OutcomeUnknown):
        prolific.client.send_bonus(bonus_for(arrival))
    assert prolific.paid() == [("bonus", "A1", 150)]


def test_a_total_below_the_amount_is_not_taken_for_a_fee(prolific, monkeypatch):
    reply_with(monkeypatch, json.dumps({"total_cost": 0.4}))
    with pytest.raises(PlatformError, match=r"30 cents at only 0\.4"):
        prolific.client.quoted_fee(30)
