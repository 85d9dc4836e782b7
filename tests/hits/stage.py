"""A client, its stand-in and some workers, for tests to script."""

from urllib.parse import parse_qsl, urlsplit

import boto3
import requests

from hits import Bonus, MTurk, Offer, Prolific
from hits.sandbox import Worker

OFFER = Offer(
    study_key="k1",
    title="Why is the model unsure?",
    description="Read <b>short</b> texts & answer.",
    entry_url="http://127.0.0.1:8000/start/?lang=en&v=1",
    reward=30,
    currency="USD",
    minutes=2,
    lease_minutes=30,
    completion_code="DONE1234",
    stop_code="STOP1234",
)


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def plain_boto3(sandbox):
    return boto3.client("mturk", region_name="us-east-1", endpoint_url=sandbox.url)


def plain_http(sandbox, method, path, body=None):
    headers = {"Authorization": "Token any"}
    return requests.request(method, sandbox.prolific_url + path, json=body, headers=headers)


class Stage:
    def __init__(self, sandbox, service):
        self.sandbox, self.service = sandbox, service
        self.client = MTurk(sandbox.url) if service == "mturk" else Prolific(sandbox.prolific_url)

    def publish(self, places=3, key="list-1", offer=OFFER):
        posting = self.client.create(offer, key, places)
        self.client.open(posting)
        return posting

    def worker(self, name):
        return Worker(self.sandbox.url, self.service, name)

    def arrive(self, posting, name="A1"):
        return self.client.arrival(query_of(self.worker(name).accept(posting.id)))

    def hand_in(self, arrival, finished=True):
        back = self.client.hand_back(OFFER, arrival, finished=finished)
        self.worker(arrival.worker).submit(back.url, back.form)
        return arrival

    def work(self, posting, name="A1"):
        return self.hand_in(self.arrive(posting, name))

    def statuses(self, posting):
        return {s.worker: s.status for s in self.client.submissions(posting.id)}

    def paid(self):
        return [(p.kind, p.worker, p.amount) for p in self.sandbox.payments]

    def calls(self, operation):
        return [r for r in self.sandbox.requests if r.operation == operation]

    def spoil(self, operation, *faults):
        """Meet the next calls of one operation with these faults, in order."""
        waiting = list(faults)
        self.sandbox.on_request = lambda request: (
            waiting.pop(0) if waiting and request.operation == operation else None
        )


def bonus_for(arrival, amount=150, key="b1"):
    return Bonus(key, arrival.posting_id, arrival.submission_id, arrival.worker, amount, "Thanks")
