from dataclasses import replace

import pytest

from hits import Prolific
from hits.sandbox.prolific.limits import PROJECT
from tests.hits import openapi
from tests.hits.stage import OFFER, bonus_for, plain_http


def test_every_call_of_the_client_validates(prolific, sandbox, outside_data):
    prolific.client.balance()
    client = prolific.client = Prolific(
        sandbox.prolific_url,
        project=PROJECT,
        filters={"fluent-languages": ["English"], "approval_rate": {"lower": 95}},
        devices=["desktop"],
    )
    posting = prolific.publish(offer=replace(OFFER, content_warning="Insults."))
    finisher, stopper = prolific.work(posting, "p1"), prolific.arrive(posting, "p2")
    client.confirm(stopper)
    client.request_return(stopper.submission_id, "Stopped")
    client.approve(finisher.submission_id)
    client.send_bonus(bonus_for(finisher))
    client.submissions(posting.id)
    client.add_places(posting, 5)
    client.pause(posting)
    client.open(posting)
    client.close(posting)

    assert openapi.problems(sandbox.requests, outside_data) == []
    assert len({request.operation for request in sandbox.requests}) == 15


@pytest.mark.parametrize(
    ("method", "path", "body", "problem"),
    [
        ("POST", "studies/", {"name": "x"}, "'reward' is a required property"),
        ("PATCH", "studies/x/", {"completion_code": "A"}, "'completion_code' was unexpected"),
        ("POST", "studies/x/transition/", {"action": "RESUME"}, "'RESUME' is not one of"),
        ("GET", "submissions/?study=x&limit=5", None, "unknown parameter limit"),
        ("GET", "submissions/", None, "missing parameter study"),
        ("GET", "studies", None, "no such operation"),
    ],
)
def test_the_validator_finds_a_wrong_request(sandbox, outside_data, method, path, body, problem):
    plain_http(sandbox, method, path, body)
    assert problem in "\n".join(openapi.problems(sandbox.requests, outside_data))
