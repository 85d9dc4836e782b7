import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from django.core.management import CommandError
from django.db import connection

from studyapp.design.rules import Rules
from studyapp.folder.study import load_study
from studyapp.models import FrozenDesign
from studyapp.sittings import leases

pytestmark = pytest.mark.usefixtures("database")


@pytest.mark.postgresql_too
def test_pay_stops_at_the_budget_with_rewards_first(new_lab):
    lab = new_lab("mturk", pay={"bonus": "0.10"}).publish()
    lab.complete("p1", "p2")
    # As a release that did not check a lower budget could have stored it.
    lab.edit(pay={"budget": "0.90"})
    FrozenDesign.objects.update(rules=Rules.of(load_study(lab.folder)).model_dump(mode="json"))
    with pytest.raises(CommandError, match=r"budget of \$0.90 leaves unpaid 1 bonus"):
        lab.run("pay", "--yes")
    assert lab.charged == 84
    lab.edit(pay={"budget": "0.96"})
    lab.run("pay", "--yes")
    assert lab.charged == 96


def test_no_sitting_is_promised_that_the_budget_cannot_pay(new_lab):
    lab = new_lab(texts=4, design={"items_per_sitting": 2}, pay={"budget": "1.20"}).publish()
    lab.arrive("p1").answer(1).stop()
    lab.complete("p2")
    assert lab.arrive("p3").heading == "All places are taken"
    assert "would cost $1.50" in lab.run("status")
    lab.edit(pay={"budget": "1.50"})
    lab.publish().complete("p3")
    assert "3 sittings: $1.50" in lab.run("pay", "--yes")


def test_a_refusal_for_low_funds_is_passed_on_and_leaves_the_debt(new_lab):
    lab = new_lab("mturk", pay={"bonus": "5.00"}).publish()
    lab.complete("p1")
    lab.sandbox.balance = 100
    with pytest.raises(CommandError, match=r"(?i)funds|balance"):
        lab.run("pay", "--yes")
    assert "$5.00, to 1 person" in lab.run("status")
    lab.sandbox.balance = 1000
    lab.run("pay", "--yes")
    assert lab.payments() == [("AP1", "bonus", 500), ("AP1", "reward", 30)]


def test_status_gives_the_hourly_rate_from_measured_times(new_lab):
    lab = new_lab("prolific").publish()
    tab = lab.arrive("p1").until("q3")
    lab.let_time_pass(minutes=20)
    tab.finish()
    status = lab.run("status")
    assert "$0.8" in status.split("Hourly pay")[1].splitlines()[0]
    assert "less than the platform's floor of $8.00" in status


@pytest.mark.postgresql_too
def test_two_arrivals_at_once_do_not_share_the_last_of_the_budget(new_lab, monkeypatch):
    lab = new_lab().publish()
    lab.edit(pay={"budget": "0.30"})
    lab.publish()
    take, both = leases.take, threading.Barrier(2)

    def take_together(*arguments, **changes):
        with suppress(threading.BrokenBarrierError):
            both.wait(timeout=0.5)
        return take(*arguments, **changes)

    def arrive(name):
        with closing(connection):
            return lab.arrive(name).heading

    monkeypatch.setattr(leases, "take", take_together)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(arrive, ["p1", "p2"])).count("All places are taken") == 1


def test_starting_the_server_promises_no_bonus(new_lab, monkeypatch):
    monkeypatch.setattr("studyapp.management.commands.serve.serve", lambda *arguments: None)
    lab = new_lab().publish()
    lab.complete("p1")
    lab.edit(pay={"bonus": "10", "budget": "500"})
    assert "[pay] bonus" in lab.run("serve")
    assert FrozenDesign.objects.get().rules["pay"]["budget"] == "500.00"
    lab.edit(pay={"bonus": "0.10"})
    assert "1 sitting: $0.40" in lab.run("pay")
