"""A Prolific study, driven by seeded random workers, faults, time, commands and edits."""

import random
import re
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from itertools import count
from unittest.mock import patch

import pytest
from django.core.management import CommandError
from django.db.models import F

from hits import Refused, amount, cents
from hits.sandbox import Fault
from studyapp.design.published import load_published
from studyapp.models import Attempt, Payment, Sitting
from studyapp.money.budget import spent
from tests.hits.stage import plain_http
from tests.studyapp.lab import FOUR_SITTINGS, REACH_FAULT

FAULTS = [
    *(Fault(status) for status in (400, 403, 429, 500)),
    *(Fault(500, applied=True), Fault(drop=True), Fault(drop=True, applied=True)),
]
COMMANDS = [
    *["sync", "pay --yes", "publish --yes"] * 3,
    *("pay --yes --request-returns", "pay --yes --resend-unknown"),
    *("close", "close --pause", "publish --reopen --yes"),
]
NEXT_COMMAND = r"To go on, .*`secondguess (publish.*?)`"


def figure(pattern, printed):
    """The sum of the amounts that stand where the pattern has `$`."""
    return sum(map(cents, re.findall(pattern.replace("$", r"(\$[\d,]+\.\d\d)"), printed)))


def wrong_check(tab):
    return str(int(tab.form()["check"]) % 5 + 1) if tab.field == "check" else None


class Run:
    def __init__(self, new_lab, seed):
        self.rng = rng = random.Random(seed)
        # A stream of its own, so that a seed's other events do not depend on these choices.
        self.options = random.Random(-seed - 1)
        self.replaces = seed % 3 != 0
        self.lab = new_lab(
            "prolific",
            design=FOUR_SITTINGS | {"attention_checks": int(self.replaces)},
            pay={"per_item": "0.35"},
            exclusions={"replace": self.replaces},
        )
        self.sandbox, self.tabs, self.names = self.lab.sandbox, [], count()
        self.sandbox.set_fees(*rng.choice([(33.3, 0), (42.8, 20)]))
        self.sandbox.approval_delay, self.sandbox.bonus_delay = rng.choices([0, 120], k=2)
        least = cents(re.search(r"in fees: (\S+)", self.lab.run("publish"))[1])
        self.cap = least + rng.choice([0, 0, 50, 200])
        self.lab.edit(pay={"budget": amount(self.cap)})
        self.lab.publish("--places", self.options.choice([1, 3, 4, 4]))
        self.opening_balance, self.highest_bonus = self.sandbox.balance, 0
        self.withdrawn, self.paid_anyway = set(), set()

    def step(self):
        weights = {
            self.someone_comes: 8,
            self.someone_goes_on: 5,
            self.time_passes: 3,
            self.command: 7,
            self.edit: 2,
            self.researcher_uses_the_site: 1,
            self.researcher_renames_the_study: 1,
            self.a_finisher_withdraws: 1,
        }
        if self.replaces:
            weights[self.a_finisher_fails_the_check] = 3
        self.rng.choices(list(weights), list(weights.values()))[0]()

    def someone_comes(self):
        name = f"p{next(self.names)}"
        if self.lab.worker(name).available():
            self.sandbox.on_request = self.some_faults() if self.rng.random() < 0.1 else None
            self.tabs.append(tab := self.lab.arrive(name))
            self.sandbox.on_request = None
            self.act(tab)

    def someone_goes_on(self):
        if self.tabs:
            self.act((tab := self.rng.choice(self.tabs)).open(tab.entry))

    def act(self, tab):
        pages = self.rng.choice([0, 1, 8, 8, 20, 20])
        while "step" in tab.hidden and (pages := pages - 1) >= 0:
            tab.send(wrong_check(tab) if self.options.random() < 0.6 else None)
        ending = self.rng.choice(["hand in"] * 3 + ["return", "no code", "leave"])
        if "step" in tab.hidden and ending in ("hand in", "return"):
            tab.stop()
        with suppress(Refused):
            if ending == "no code":
                tab.worker.submit(f"{self.sandbox.url}/submissions/complete?cc=NOCODE")
            elif ending != "leave" and tab.page.select_one("a.button"):
                tab.hand_in()
            if ending == "return":
                tab.worker.give_back(tab.posting)

    def a_finisher_withdraws(self):
        name = f"p{next(self.names)}"
        if self.lab.worker(name).available() and "step" in (tab := self.lab.arrive(name)).hidden:
            tab.finish().hand_in()
            if self.rng.random() < 0.5:
                self.command("sync")
            tab.worker.give_back(tab.posting)
            self.withdrawn.add(tab.submission)
            if self.rng.random() < 0.5:
                self.paid_anyway.add(tab.submission)
                self.command(f"pay --yes --withdrawn {tab.worker.id}")

    def a_finisher_fails_the_check(self):
        name = f"p{next(self.names)}"
        if self.lab.worker(name).available() and "step" in (tab := self.lab.arrive(name)).hidden:
            tab.until("check").send(wrong_check(tab)).finish().hand_in()
            self.tabs.append(tab)

    def researcher_renames_the_study(self):
        self.lab.rename_on_prolifics_site(f"Name {next(self.names)}")

    def time_passes(self, minutes=None):
        minutes = minutes or self.rng.choice([3, 20, 45, 45, 2 * 1440, 22 * 1440])
        self.lab.wait(minutes=minutes)
        Payment.objects.update(recorded_at=F("recorded_at") - timedelta(minutes=minutes))

    def some_faults(self):
        rng = random.Random(self.rng.random())
        return lambda request: rng.choice(FAULTS) if rng.random() < 0.3 else None

    def command(self, words=None):
        """Return whether it succeeded."""
        is_unlucky = not words and self.rng.random() < 0.3
        words = words or self.rng.choice(COMMANDS)
        self.sandbox.on_request = self.some_faults() if is_unlucky else None
        bonus_before, charged_before = load_published().rules.pay.bonus, self.lab.charged
        self.cap = max(self.cap, budget := cents(self.lab.tables["pay"]["budget"]))
        try:
            with patch(REACH_FAULT, return_value=None):
                self.lab.run(*words.split())
        except CommandError:
            wanted = cents(self.lab.tables["pay"].get("bonus", "0"))
            expected = min(bonus_before, wanted) if "--yes" in words else bonus_before
            assert load_published().rules.pay.bonus == expected
            return False
        finally:
            self.sandbox.on_request = None
            assert "--yes" in words or self.lab.charged == charged_before
        if words.startswith(("pay --yes", "publish")):
            self.cap = budget
            self.highest_bonus = max(self.highest_bonus, load_published().rules.pay.bonus)
        return True

    def edit(self):
        if self.rng.random() < 0.6:
            bonus = self.rng.choice([0, 5, 10, 50, 5000])
            # The slip of $50 counts only if a command accepts it, as it may in a closed study.
            self.highest_bonus = max(self.highest_bonus, 0 if bonus == 5000 else bonus)
            self.lab.edit(pay={"bonus": amount(bonus)})
        else:
            self.lab.edit(pay={"budget": amount(self.rng.choice([200, 400, 500, 900]))})

    def researcher_uses_the_site(self):
        action = self.rng.choice(["PAUSE", "STOP", "APPROVE", "REJECT"])
        path, body = f"studies/{self.lab.prolific_study['id']}", {"action": action}
        if action in ("APPROVE", "REJECT") and self.tabs:
            path = f"submissions/{self.rng.choice(self.tabs).submission}"
            body |= {"message": "x" * 100, "rejection_category": "OTHER"}
        plain_http(self.sandbox, "POST", f"{path}/transition/", body)

    def check_money(self):
        assert self.opening_balance - self.sandbox.balance <= self.cap
        assert not Sitting.objects.filter(is_filled=True, holder__checks_failed__gt=0).exists()
        assert self.lab.prolific_study, "There must be exactly one."
        paid = {payment.submission_id for payment in self.sandbox.payments}
        assert self.withdrawn & paid <= self.paid_anyway
        received = Counter()
        for payment in self.sandbox.payments:
            received[payment.submission_id] += payment.amount
        finished = Attempt.objects.filter(outcome="finished").values_list(
            "submission_id", flat=True
        )
        for submission, total in received.items():
            assert total <= 70 + self.highest_bonus * (submission in finished)
        charges = Counter((p.kind, p.amount, p.fee) for p in self.sandbox.payments)
        assert (
            Counter(Payment.objects.filter(state="paid").values_list("kind", "amount", "fee"))
            <= charges
        )

    def check_ledger(self):
        """Once the platform has finished what it accepted, and has been read."""
        self.time_passes(3)
        self.command("pay")
        never_sent = Payment.objects.filter(state="unknown")
        assert not never_sent or "in doubt" in self.lab.run("status")
        in_doubt = sum(line.amount + line.fee for line in never_sent)
        assert spent() - in_doubt == self.opening_balance - self.sandbox.balance

    def check_that_a_stall_is_explained(self):
        """If nobody can come and nobody is at work, `status` names a command."""
        study = self.lab.prolific_study
        is_full = not Sitting.objects.filter(is_filled=False, opens_at=None).exists()
        if not is_full and study["status"] != "ACTIVE":
            assert re.search(NEXT_COMMAND, self.lab.run("status"))

    @property
    def open_places(self):
        return Sitting.objects.filter(opens_at=None).count()

    def undo_waiting_edits(self):
        pay = load_published().rules.pay
        self.lab.edit(pay={"bonus": amount(pay.bonus), "budget": amount(pay.budget)})

    def check_that_the_figures_agree(self):
        """Return the most that the study is said to cost."""
        edits = self.lab.tables["pay"]
        self.undo_waiting_edits()
        pay, status = self.lab.says("pay"), self.lab.says("status")
        publish = self.lab.says("publish", "--reopen", "--places", self.open_places)
        self.lab.tables["pay"] = edits
        self.lab.edit()
        assert figure("Spent +$", status) == figure("has spent $", pay)
        parts = ("Due for [^:]*: $", "leaves unpaid [^:]*: $", "owed $")
        assert figure("Unpaid +$", status) == sum(figure(part, pay) for part in parts)
        for advice in ("$ is kept", "To pay them.*budget to $"):
            assert figure(advice, status) == figure(advice, pay)
        at_most = figure("At most +$", status)
        assert f"costs up to ${amount(at_most)}," in pay
        if_filled = figure("At most +$", publish) or figure("Cost .* in fees: $", publish)
        assert at_most <= if_filled if "closed" in status.splitlines()[0] else at_most == if_filled
        assert figure("To go on, raise .pay. budget to $", status) in (0, if_filled)
        assert figure("The study costs $", publish) in (0, if_filled)
        withdrawn = Attempt.objects.filter(returned=Attempt.Return.WITHDRAWAL)
        assert self.withdrawn <= {attempt.submission_id for attempt in withdrawn}
        assert not Sitting.objects.filter(holder__in=withdrawn).exists()
        return at_most

    def follow_the_advice(self):
        """Do only what `status` says, while willing people come."""
        self.undo_waiting_edits()
        self.time_passes(45)
        for _ in range(4):
            assert self.command("sync")
            status = self.lab.run("status")
            if f"{self.open_places} of 4 filled" in status:
                return
            if budget := re.search(r"raise \[pay\] budget to (\S+)", status):
                self.lab.edit(pay={"budget": budget[1]})
            if advice := re.search(NEXT_COMMAND, status):
                assert self.command(advice[1])
            while (worker := self.lab.worker(name := f"p{next(self.names)}")).available():
                if "step" not in (tab := self.lab.arrive(name)).hidden:
                    worker.give_back(tab.posting)
                    break
                tab.finish().hand_in()
                self.check_money()
        pytest.fail(status)


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(3, 60))]
)
def test_the_cap_the_ledger_and_the_advice_hold(new_lab, seed):
    run = Run(new_lab, seed)
    run.rng.choice([run.researcher_renames_the_study, run.a_finisher_withdraws])()
    if run.replaces:
        run.a_finisher_fails_the_check()
    for step in range(run.rng.randint(10, 40)):
        run.step()
        run.check_money()
        # Reading the platform after each event would hide the faults of a stale record.
        if seed % 2:
            run.check_ledger()
            run.check_that_a_stall_is_explained()
            if step % 4 == 0 and seed > 2:
                run.check_that_the_figures_agree()
    run.check_that_the_figures_agree()
    run.follow_the_advice()
    at_most = run.check_that_the_figures_agree()
    run.command("pay --yes")
    run.time_passes(22 * 1440)
    run.check_money()
    run.check_ledger()
    assert run.lab.charged <= at_most
    excluded = Attempt.objects.filter(outcome="finished", checks_failed__gt=0)
    handed_in = excluded.filter(platform_status__in=["submitted", "approved"])
    paid = {payment.submission_id for payment in run.sandbox.payments}
    assert {attempt.submission_id for attempt in handed_in} <= paid
