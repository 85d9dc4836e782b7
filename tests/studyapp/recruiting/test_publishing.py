import re
import socket
import subprocess
import tomllib

import pytest
from django.core.management import CommandError

from hits.sandbox import Fault
from studyapp.models import FrozenDesign, Posting
from studyapp.storage.database import alone
from tests.hits import openapi
from tests.studyapp.lab import MANAGE, free_port

PLATFORMS = pytest.mark.parametrize("platform", ["prolific", "mturk"])


def writes(lab):
    return [request.operation for request in lab.sandbox.requests if request.is_write]


def test_without_yes_it_shows_cost_balance_and_floor_and_does_nothing(new_lab):
    lab = new_lab("prolific", texts=10, design={"raters": 3}, pay={"per_item": "1.00"})
    lab.sandbox.balance = 5000
    plan = lab.run("publish")
    assert "$30.00 plus $9.90 in fees: $39.90" in plan
    assert "$30.00 an hour (the platform's floor is $8.00)" in plan
    assert "$50.00" in plan
    assert "First: " in plan
    assert (writes(lab), FrozenDesign.objects.count()) == ([], 0)


@PLATFORMS
def test_publishing_again_changes_nothing(new_lab, database, platform):
    lab = new_lab(platform).publish()
    before = writes(lab)
    lab.publish().complete("p1")
    lab.arrive("p2")
    lab.publish()
    assert writes(lab) == before


def test_mturk_without_an_endpoint_says_that_it_closed_and_calls_nobody(new_lab, monkeypatch):
    lab = new_lab(recruit={"platform": "mturk"})
    monkeypatch.setattr(socket, "getaddrinfo", lambda *a, **k: pytest.fail("a network call"))
    with pytest.raises(CommandError, match=r"2026-09-30(?s:.*)[Pp]rolific(?s:.*)link"):
        lab.run("publish", "--yes")
    assert FrozenDesign.objects.count() == 0


@pytest.mark.parametrize(
    ("pay", "balance", "message"),
    [
        ({"budget": "0.79"}, 1000, r"costs \$0.80 with fees, which is over \[pay\] budget"),
        ({"budget": "0.80", "bonus": "0.03"}, 1000, r"costs \$0.88"),
        ({}, 79, r"needs \$0.80 with fees, but your balance is \$0.79"),
        ({"per_item": "0.10"}, 1000, "below Prolific's floor"),
        ({"currency": "GBP"}, 1000, "account pays in USD"),
    ],
)
def test_a_study_that_cannot_be_paid_for_is_not_opened(new_lab, pay, balance, message):
    lab = new_lab("prolific", pay=pay)
    lab.sandbox.balance = balance
    with pytest.raises(CommandError, match=message):
        lab.publish()
    assert (writes(lab), FrozenDesign.objects.count()) == ([], 0)


def test_the_url_must_reach_this_very_study(new_lab, database):
    other = new_lab().serve()
    lab = new_lab("prolific")
    with pytest.raises(CommandError, match="nothing answers there"):
        lab.run("publish", "--yes")
    lab.edit(recruit={"url": other.url})
    with pytest.raises(CommandError, match="reaches another study"):
        lab.run("publish", "--yes")
    lab.edit(recruit={"url": lab.sandbox.url})
    with pytest.raises(CommandError, match="something else answers"):
        lab.run("publish", "--yes")
    assert writes(lab) == []
    lab.edit(recruit={"url": lab.url})
    assert "The study is open" in lab.serve().run("publish", "--yes")


def test_a_public_study_needs_its_consent_filled_in(new_lab):
    lab = new_lab(recruit={"url": "https://study.example"})
    (lab.folder / "consent.md").write_text("Contact: [FILL IN: address]")
    with pytest.raises(CommandError, match=r"Complete each \[FILL IN"):
        lab.publish()


@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
def test_pausing_and_closing_stop_arrivals_but_not_people_at_work(new_lab, platform):
    lab = new_lab(platform, texts=4).publish()

    def is_open():
        if platform == "link":
            return "step" in lab.arrive("p9").hidden
        return bool(lab.worker("p9").available())

    working = lab.arrive("p1").until("q2")
    lab.run("close", "--pause")
    lab.run("sync")
    assert not is_open()
    lab.publish().complete("p2")
    lab.run("close")
    lab.run("close")
    assert not is_open()
    working.finish().hand_in()
    with pytest.raises(CommandError, match="--reopen"):
        lab.publish()
    lab.publish("--reopen")
    assert is_open()


@PLATFORMS
def test_a_place_used_up_without_work_is_replaced_only_with_yes(new_lab, platform):
    lab = new_lab(platform, texts=1).publish()
    tab = lab.arrive("p1")
    if platform == "mturk":
        form = {"assignmentId": tab.submission, "code": "guess"}
        tab.worker.submit(f"{lab.sandbox.url}/mturk/externalSubmit", form)
    else:
        tab.worker.submit(f"{lab.sandbox.url}/submissions/complete?cc=guess")
    assert "needs 1 more place" in lab.run("sync")
    assert lab.worker("p2").available() == []
    lab.publish().publish().complete("p2")
    assert Posting.objects.get().places == 2
    assert "1 submission with no finished work" in lab.run("pay", "--yes")
    assert [worker for worker, *_ in lab.payments()] == [lab.worker("p2").id]


def test_a_whole_prolific_study_keeps_to_the_specification(new_lab, outside_data):
    lab = new_lab(
        "prolific",
        texts=4,
        design={"items_per_sitting": 2},
        pay={"per_item": "0.50", "bonus": "0.10"},
        recruit={"filters": {"approval_rate": {"lower": 95, "upper": 100}}, "devices": ["desktop"]},
        datasets={"reviews": {"content_warning": "Rude words."}},
    ).publish()
    lab.complete("p1")
    lab.run("close", "--pause")
    stopper = lab.publish().arrive("p2").answer(1).stop().hand_in()
    assert lab.worker("p3").available() == []
    lab.run("pay", "--yes")
    stopper.worker.give_back(stopper.posting)
    lab.run("sync")
    lab.complete("p3")
    lab.run("close")
    lab.run("pay", "--yes")
    assert sorted(amount for *_, amount in lab.payments()) == [10, 10, 50, 100, 100]
    assert openapi.problems(lab.sandbox.requests, outside_data) == []


@pytest.mark.postgresql_too
def test_two_commands_do_not_move_money_at_once(new_lab, database):
    lab = new_lab().publish()
    with alone():
        assert lab.start("pay", "--yes").wait() == 1
    assert lab.start("pay", "--yes").wait() == 0


def test_a_reopening_that_failed_can_be_run_again(new_lab):
    lab = new_lab("prolific").publish()
    lab.run("close")
    lab.sandbox.on_request = lambda request: request.is_write and Fault(status=429)
    with pytest.raises(CommandError):
        lab.publish("--reopen")
    lab.sandbox.on_request = None
    assert lab.publish("--reopen").complete("p1")


def test_a_platform_with_places_to_spare_is_pointed_out(new_lab):
    lab = new_lab("prolific", texts=1).publish()
    tab = lab.arrive("p1")
    assert "secondguess close" not in lab.run("status")
    lab.sandbox.time_out(tab.finish().submission)
    assert lab.arrive("p2").heading == "All places are taken"
    assert "secondguess close" in lab.run("status")


def test_reopening_passes_on_a_refusal_to_publish_the_draft(new_lab):
    lab = new_lab("prolific")
    lab.sandbox.on_request = lambda request: "transition" in request.path and Fault(status=400)
    with pytest.raises(CommandError):
        lab.publish()
    lab.run("close")
    with pytest.raises(CommandError):
        lab.publish("--reopen")


def test_the_stand_in_takes_the_manuals_example_in_pounds(new_lab):
    manual = (MANAGE.parent / "docs" / "recruiting.md").read_text(encoding="utf-8")
    example, port = tomllib.loads(re.search(r"```toml\n(.*?)```", manual, re.S)[1]), free_port()
    lab = new_lab(**example)
    lab.edit(recruit={"url": lab.url, "endpoint_url": f"http://127.0.0.1:{port}/api/v1/"})
    with lab.start("sandbox", "--port", port, stdout=subprocess.PIPE) as sandbox:
        try:
            sandbox.stdout.readline()
            assert "£0.20 a sitting" in lab.publish().printed
        finally:
            sandbox.kill()
