"""`publish` and `pay`, broken at every call that they make, and then run again."""

import multiprocessing
import os
import signal
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest
from django.core.management import CommandError
from django.db import connections
from django.db.models import F

from hits.sandbox import Fault
from studyapp.models import Payment
from studyapp.money.budget import spent

pytestmark = [
    pytest.mark.usefixtures("database"),
    pytest.mark.parametrize("platform", ["prolific", "mturk"]),
    pytest.mark.parametrize(
        "mishap",
        [
            *("kill after", "lost reply", "500 after"),
            # In these the call has no effect, so repeating it is the lesser danger.
            *(pytest.param(name, marks=pytest.mark.full) for name in ("kill before", "429", "500")),
        ],
    ),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
FAULTS = {
    "lost reply": Fault(drop=True, applied=True),
    "429": Fault(status=429),
    "500": Fault(status=500),
    "500 after": Fault(status=500, applied=True),
}


def suffer(lab, command, mishap, call):
    """Run the command with the mishap at its nth call, and say whether it made that many."""
    calls, child = count(1), multiprocessing.get_context("fork").Process(target=command)

    def kill():
        os.kill(child.pid, signal.SIGKILL)

    fault = FAULTS.get(mishap) or Fault(drop=True, applied=mishap == "kill after", after=kill)
    lab.sandbox.on_request = lambda request: fault if next(calls) == call else None
    if mishap in FAULTS:
        with suppress(CommandError):
            command()
    else:
        connections.close_all()
        child.start()
        child.join()
    lab.sandbox.on_request = None
    happened = next(calls) > call
    assert mishap in FAULTS or child.exitcode == (-signal.SIGKILL if happened else 0)
    return happened


@pytest.mark.postgresql_too(platform="mturk", mishap="kill after")
def test_publish_creates_nothing_twice(new_lab, platform, mishap):
    for call in count(1):
        lab = new_lab(platform)
        happened = suffer(lab, lab.publish, mishap, call)
        lab.publish()
        creates = ("CreateHITWithHITType", "POST studies/")
        made = [
            r for r in lab.sandbox.requests if r.operation in creates and r.status in (200, 201)
        ]
        assert len(made) == len(lab.worker("p1").available()) == (2 if platform == "mturk" else 1)
        assert all("step" in lab.arrive(name).hidden for name in ("p1", "p2"))
        if not happened:
            break
    assert call > 4


@pytest.mark.postgresql_too(platform="prolific", mishap="lost reply")
def test_pay_pays_nothing_twice(new_lab, platform, mishap):
    for call in count(1):
        lab = new_lab(platform, texts=1, pay={"bonus": "0.10"}).publish()
        (tab,) = lab.complete("p1")
        happened = suffer(lab, lambda lab=lab: lab.run("pay", "--yes"), mishap, call)
        lab.run("pay", "--yes")
        if platform == "prolific":
            Payment.objects.update(recorded_at=F("recorded_at") - timedelta(hours=2))
            lab.run("pay", "--yes", "--resend-unknown")
        assert lab.payments() == [(tab.worker.id, "bonus", 10), (tab.worker.id, "reward", 30)]
        assert spent() == sum(payment.amount + payment.fee for payment in lab.sandbox.payments)
        assert not Payment.objects.filter(state="unknown").exists()
        if not happened:
            break
    assert call > 4
