"""What `status`, `pay` and `publish` say of money, against what the stand-in then charges."""

import re

import pytest

from hits.sandbox import Fault
from studyapp.dashboard.people import account
from studyapp.design.published import load_published
from studyapp.models import Participant
from tests.studyapp.lab import FOUR_SITTINGS


def four_sittings(new_lab, **pay):
    """Each reward is $0.60, and $0.80 with its fee."""
    return new_lab("prolific", design=FOUR_SITTINGS, pay=pay)


def row(name, printed):
    return re.search(rf"^{name}  +(.*)", printed, re.M)[1]


def refuse(lab, words, fault=None):
    lab.sandbox.on_request = lambda request: words in request.path and (fault or Fault(status=400))


def test_an_approval_in_processing_is_spent_and_only_its_bonus_is_unpaid(new_lab):
    lab = four_sittings(new_lab, bonus="0.10").publish()
    lab.sandbox.approval_delay = 120
    lab.complete("p1")
    lab.run("pay", "--yes")
    status = lab.run("status")
    assert row("Spent", status) == "$0.80 of $400.00, with $0.80 sent but not confirmed"
    assert row("Unpaid", status) == "$0.10, to 1 person"
    theirs = account(load_published(), Participant.objects.get())
    assert (theirs.earned, theirs.paid, theirs.unconfirmed, theirs.owed) == (70, 0, 60, 10)


def test_a_bonus_in_doubt_is_spent_and_not_unpaid(new_lab):
    lab = four_sittings(new_lab, bonus="0.10").publish()
    (tab,) = lab.complete("p1")
    refuse(lab, "/pay/", Fault(drop=True))
    lab.fails("pay", "--yes")
    status = lab.run("status")
    assert row("Spent", status) == "$0.93 of $400.00, with $0.13 sent but not confirmed"
    assert row("Unpaid", status) == "$0.00, to 0 people"
    assert f"({tab.submission}), which the platform does not show yet" in status


def test_reopening_gives_the_cost_of_the_reopened_study(new_lab):
    lab = four_sittings(new_lab, budget="3.20").publish()
    lab.complete("p1")
    lab.run("close")
    status = lab.run("status")
    assert row("At most", status).startswith("$0.80")
    assert "raise [pay] budget to $4.00" in status
    lab.edit(pay={"budget": "4"})
    assert "costs up to $0.80" in lab.run("pay")
    printed = lab.publish("--reopen").printed
    assert "costs up to $4.00" in printed
    assert row("At most", printed).startswith("$4.00")
    assert row("At most", lab.run("status")).startswith("$4.00")


@pytest.mark.parametrize("remedy", ["close", pytest.param("raise", marks=pytest.mark.full)])
def test_at_the_budget_the_reserve_is_true_and_each_remedy_works(new_lab, remedy):
    lab = four_sittings(new_lab, budget="3.20").publish()
    late = lab.arrive("late").finish()
    lab.sandbox.time_out(late.submission)
    lab.complete("p1", "p2", "p3")
    advice = (
        "leaves unpaid 1 bonus: $0.60 plus $0.20 in fees, $0.80 in all. $0.80 is kept for what "
        "the platform can still approve. To pay them, withdraw the unused places with "
        "`secondguess close`, or raise [pay] budget to $4.00."
    )
    assert advice in lab.fails("pay")
    assert advice in lab.fails("pay", "--yes")
    assert advice in lab.run("status")
    if remedy == "close":
        lab.run("close")
    else:
        lab.edit(pay={"budget": "4.00"})
    lab.run("pay", "--yes")
    assert lab.charged == 320


def test_with_vat_the_quoted_cost_is_what_is_charged(new_lab):
    """On 8 cents the fee rounds to 3 and its VAT to 1, where one rate of 39.96% gives 3."""
    lab = four_sittings(new_lab, bonus="0.08", budget="3.84")
    lab.sandbox.set_fees(33.3, 20)
    assert "in fees: $3.84" in lab.publish().printed
    lab.complete("p1", "p2", "p3", "p4")
    assert "$3.84 in all" in lab.run("pay")
    lab.run("pay", "--yes")
    assert lab.charged == 384
    lab.edit(pay={"bonus": "0.16", "budget": "10"})
    assert "then costs up to $4.32" in lab.run("pay", "--yes")
    assert lab.charged == 432


def test_a_refused_payment_shows_in_status_until_it_is_made(new_lab):
    lab = four_sittings(new_lab, bonus="0.10").publish()
    lab.complete("p1")
    refuse(lab, "bonus-payments")
    lab.fails("pay", "--yes")
    lab.run("pay")
    lab.run("sync")
    assert re.search("Paying failed .*Prolific refused POST submissions/bonus", lab.run("status"))
    lab.sandbox.on_request = None
    lab.run("pay", "--yes")
    assert "failed" not in lab.run("status")


@pytest.mark.parametrize(
    "call", ["submissions", pytest.param("transition", marks=pytest.mark.full)]
)
def test_a_refused_sync_shows_in_status_until_one_succeeds(new_lab, call):
    lab = new_lab("prolific", texts=1).publish()
    lab.arrive("p1").finish()
    refuse(lab, call, Fault(status=403))
    lab.fails("sync")
    assert re.search("failed .* ago: .*HTTP 403.*Once that is mended", lab.run("status"))
    lab.sandbox.on_request = None
    lab.run("sync")
    assert "failed" not in lab.run("status")


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("pay", "transition"),
        *(pytest.param(name, "studies", marks=pytest.mark.full) for name in ("pay", "publish")),
    ],
)
def test_a_lowered_bonus_is_stored_whatever_fails(new_lab, command, call):
    lab = four_sittings(new_lab, bonus="5").publish()
    lab.complete("p1")
    lab.edit(pay={"bonus": "0.50"})
    refuse(lab, call)
    lab.says(command)
    assert load_published().rules.pay.bonus == 500
    printed = lab.says(command, "--yes")
    assert "from $5.00 to $0.50, from now on" in printed
    assert "HTTP 400" in printed or "cannot find" in printed
    lab.sandbox.on_request = None
    assert "$1.10" in lab.complete("p2")[0].text


def test_status_says_how_old_its_news_of_a_submission_is(new_lab):
    lab = four_sittings(new_lab).publish()
    lab.complete("p1")
    status = lab.run("status")
    assert "not yet handed in" not in status
    assert "not looked up on the platform since" in status
    lab.arrive("p2").finish()
    lab.run("sync")
    assert re.search(r"By Prolific's record of .* ago: .*not yet handed in", lab.run("status"))


def test_returns_are_recommended_only_until_they_are_asked_for(new_lab):
    lab = four_sittings(new_lab).publish()
    lab.arrive("declines").stop().hand_in()
    lab.arrive("stops").until("q2").stop().hand_in()
    assert "--request-returns" not in lab.run("sync")
    lab.arrive("p1").worker.submit(f"{lab.sandbox.url}/submissions/complete?cc=guess")
    assert "--request-returns" in lab.run("sync")
    assert "--request-returns" not in lab.run("pay", "--yes", "--request-returns")
    status = lab.run("status")
    assert "--request-returns" not in status
    assert "3 submissions with no finished work here, whose return has been asked for" in status
