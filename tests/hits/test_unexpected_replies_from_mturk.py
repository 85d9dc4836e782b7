"""A reply of a shape that MTurk does not document is a `PlatformError`, never a traceback."""

from types import SimpleNamespace

import pytest
from botocore.httpsession import URLLib3Session

from hits import PlatformError
from tests.hits.stage import OFFER, bonus_for

ODD = [
    "{}",
    "[]",
    "<html>Sign in to this network</html>",
    '{"HIT": 5, "HITs": [5], "Assignments": 5, "BonusPayments": [{}], "AvailableBalance": "much"}',
    '{"HIT": {"Expiration": "soon"}, "HITs": [{}], "Assignments": [{"WorkerId": "A1"}]}',
]


@pytest.mark.parametrize("text", ODD)
def test_every_call_names_the_reply_that_it_cannot_read(mturk, monkeypatch, text):
    posting = mturk.publish()
    arrival, client = mturk.work(posting), mturk.client
    reply = SimpleNamespace(status_code=200, headers={}, content=text.encode())
    monkeypatch.setattr(URLLib3Session, "send", lambda *_: reply)
    for call, *arguments in [
        (client.balance,),
        (client.postings, OFFER),
        (client.create, OFFER, "b", 1),
        (client.add_places, posting, 9),
        (client.open, posting),
        (client.close, posting),
        (client.submissions, posting.id),
        (client.confirm, arrival),
        (client.send_bonus, bonus_for(arrival)),
        (client.bonuses_paid, posting.id, arrival.submission_id),
    ]:
        with pytest.raises(PlatformError, match=r"reply to \w+ is not as its API documents"):
            call(*arguments)
    assert mturk.paid() == []
