"""A slip in [pay] can be put right, and the cap holds whatever the platform does by itself."""

import pytest

from hits.sandbox import Fault
from tests.studyapp.lab import FOUR_SITTINGS


def amounts(lab):
    return sorted((kind, amount) for _, kind, amount in lab.payments())


@pytest.mark.parametrize("command", ["publish", "pay"])
def test_a_bonus_past_the_budget_is_refused_and_leaves_no_trace(new_lab, command):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"budget": "10"}).publish()
    lab.complete("p1")
    lab.edit(pay={"bonus": "50"})
    assert "costs $269.80 with fees, which is over [pay] budget" in lab.fails(command, "--yes")
    assert lab.payments() == []
    assert "$0.60" in lab.arrive("p2").text
    lab.edit(pay={"bonus": "0.50"})
    printed = lab.run("pay", "--yes")
    assert "[pay] bonus changes from $0.00 to $0.50" in printed
    assert "costs up to $5.88" in printed
    assert amounts(lab) == [("bonus", 50), ("reward", 60)]


def test_a_bonus_that_the_platform_refused_to_pay_is_not_kept(new_lab):
    lab = new_lab("prolific", design=FOUR_SITTINGS).publish()
    lab.complete("p1")
    lab.sandbox.balance = 1000
    lab.edit(pay={"bonus": "50"})
    assert "insufficient funds" in lab.fails("pay", "--yes")
    assert "$50" not in lab.arrive("p2").text
    lab.edit(pay={"bonus": "0.50"})
    lab.run("pay", "--yes")
    assert amounts(lab) == [("bonus", 50), ("reward", 60)]


def test_a_bonus_is_not_kept_from_a_publish_that_opened_nothing(new_lab):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"bonus": "50"})
    lab.sandbox.on_request = lambda request: "transition" in request.path and Fault(status=400)
    lab.fails("publish", "--yes")
    lab.sandbox.on_request = None
    lab.edit(pay={"bonus": "0.50"})
    lab.publish().complete("p1")
    lab.run("pay", "--yes")
    assert amounts(lab) == [("bonus", 50), ("reward", 60)]


@pytest.mark.postgresql_too
def test_a_lowered_bonus_stays_with_those_who_were_shown_it(new_lab, database):
    lab = new_lab(design=FOUR_SITTINGS).publish()
    lab.complete("before")
    lab.edit(pay={"bonus": "50"})
    assert "$50.60" in lab.publish().complete("shown")[0].text
    lab.edit(pay={"bonus": "0.50"})
    printed = lab.run("pay", "--yes")
    assert "1 person keeps the bonus that they were shown or paid: shown ($50.00)" in printed
    assert "costs up to $53.90" in printed
    lab.complete("after")
    lab.run("pay", "--yes")
    paid = {row["participant"]: row["amount"] for row in lab.table("payments.csv")}
    assert paid == {"before": "1.10", "shown": "50.60", "after": "1.10"}


def test_nothing_in_the_study_file_is_silently_ignored(new_lab):
    lab = new_lab(recruit={"filters": {"fluent-languages": ["English"]}}).publish()
    assert 'filters has no effect with platform = "link"' in lab.printed
    lab.edit(pay={"budget": "30", "per_item": "0.40"})
    (lab.folder / "consent.md").write_text("Other words")
    status = lab.run("status")
    assert "of $400.00" in status
    assert "budget changes from $400.00 to $30.00 only at the next" in status
    assert "per_item was '0.30' and is now '0.40'" in status
    assert "consent.md has changed" in status


def test_the_budget_cannot_fall_below_what_the_platform_has_on_offer(new_lab):
    lab = new_lab("prolific", design=FOUR_SITTINGS).publish()
    lab.edit(pay={"budget": "2"})
    assert "cannot fall to $2.00: $3.20" in lab.fails("pay", "--yes")
    lab.run("close", "--pause")
    lab.run("pay", "--yes")
    assert "of $2.00" in lab.run("status")


def test_the_budget_reserves_all_that_the_platform_can_approve_by_itself(new_lab):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"budget": "3.20"}).publish()
    stopper = lab.arrive("stops").answer(1).stop().hand_in()
    stopper.worker.give_back(stopper.posting)
    assert "$3.20 is kept for what the platform can still approve" in lab.fails("pay", "--yes")
    lab.arrive("declines").stop().hand_in()
    for name in ("p1", "p2", "p3"):
        tab = lab.arrive(name)
        if "step" in tab.hidden:
            tab.finish()
        tab.worker.submit(f"{lab.sandbox.url}/submissions/complete?cc=NOCODE")
    lab.wait(days=22)
    lab.fails("pay", "--yes")
    assert lab.charged == 320
    assert "$3.20 of $3.20" in lab.run("status")


def test_a_decliner_who_has_returned_holds_none_of_the_budget(new_lab):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"budget": "3.20"}).publish()
    decliner = lab.arrive("declines").stop().hand_in()
    decliner.worker.give_back(decliner.posting)
    lab.complete("p1", "p2", "p3", "p4")
    lab.run("pay", "--yes")
    assert lab.charged == 320


def test_the_place_that_reopening_adds_is_shown_and_budgeted(new_lab):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"budget": "3.20"}).publish()
    lab.run("close")
    assert "costs $4.00" in lab.fails("publish", "--reopen", "--yes")
    assert lab.prolific_study["total_available_places"] == 4
    lab.edit(pay={"budget": "4"})
    printed = lab.publish("--reopen").printed
    assert "1 place, for $0.80 with fees; and 4 free places on offer again" in printed
    assert lab.prolific_study["total_available_places"] == 5


@pytest.mark.parametrize(
    ("fee", "vat", "total"), [(33.3, 0, 4 * (93 + 13)), (42.8, 20, 4 * (106 + 15))]
)
def test_the_ledger_holds_what_the_platform_charged(new_lab, fee, vat, total):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"per_item": "0.35", "bonus": "0.10"})
    lab.sandbox.set_fees(fee, vat)
    lab.publish().complete("p1", "p2", "p3", "p4")
    lab.run("pay", "--yes")
    assert lab.charged == total
    assert f"${lab.charged / 100:.2f} of" in lab.run("status")


def test_the_accounts_real_rate_is_held_against_the_budget(new_lab):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"budget": "3.20"})
    lab.sandbox.set_fees(42.8, 20)
    assert "costs $3.64" in lab.fails("publish", "--yes")


def test_a_bonus_that_costs_more_than_was_quoted_does_not_pass_the_cap(new_lab):
    lab = new_lab("prolific", texts=1, pay={"bonus": "1", "budget": "1.73"}).publish()
    lab.complete("p1")
    lab.sandbox.set_fees(34)
    assert "its bonus costs $1.34" in lab.fails("pay", "--yes")
    assert amounts(lab) == [("reward", 30)]


@pytest.mark.parametrize("platform", ["link", "prolific"])
def test_finished_items_are_owed_once_the_lease_has_ended(new_lab, platform):
    design = {"items_per_sitting": 10, "practice": False, "lease_minutes": 40}
    lab = new_lab(platform, texts=10, design=design).publish()
    leaver = lab.arrive("p1").answer(9)
    lab.run("close")
    assert "1 person may still be at work" in lab.run("pay")
    (lab.wait if lab.sandbox else lab.let_time_pass)(hours=1)
    assert ": $2.70" in lab.run("pay", "--yes")
    leaver.finish()
    assert ": $0.30" in lab.run("pay", "--yes")
    assert "Nothing is due" in lab.run("pay", "--yes")


def test_a_lapsed_person_can_have_their_own_place_back_with_no_budget_to_spare(new_lab):
    lab = new_lab(design={"items_per_sitting": 2}, pay={"budget": "0.60"}).publish()
    late = lab.arrive("p1").answer(1)
    lab.let_time_pass(hours=1)
    assert lab.arrive("p2").heading == "All places are taken"
    late.finish()
    assert "1 sitting: $0.60" in lab.run("pay")


def test_a_last_answer_after_time_ran_out_is_kept_but_takes_nobodys_money(new_lab):
    lab = new_lab(texts=1, pay={"budget": "0.30"}).publish()
    late = lab.arrive("late").until("q5")
    lab.let_time_pass(hours=1)
    lab.complete("punctual")
    assert late.send("both").heading == "Your time ran out"
    assert lab.exported()[0]["q5"] == "both"
    assert "punctual  $0.30" in lab.run("pay")
