"""Changing the keys of study.toml that are not frozen: shown, checked, and only then stored."""

from dataclasses import dataclass, replace
from typing import Self

from django.db.models import Q

from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.folder.study import StudyFile
from studyapp.models import Attempt, FrozenDesign
from studyapp.money import budget
from studyapp.words import count, some


@dataclass(frozen=True)
class Adjustment:
    before: Published
    after: Published

    @classmethod
    def of(cls, study: Published, file: StudyFile, *, except_bonus: bool = False) -> Self:
        rules = study.rules.adjusted(file, except_bonus=except_bonus)
        return cls(study, replace(study, rules=rules))

    def changes(self) -> list[str]:
        def shown(study: Published, table: str, key: str) -> str:
            value = getattr(getattr(study.rules, table), key)
            return study.money(value) if table == "pay" else str(value or "nothing")

        values = {
            name: (shown(self.before, *name), shown(self.after, *name))
            for name in sorted(self.before.rules.adjustable())
        }
        return [
            f"[{table}] {key} changes from {old} to {new}"
            for (table, key), (old, new) in values.items()
            if old != new
        ]

    def describe(self) -> list[str]:
        lines = [f"{change}." for change in self.changes()]
        if self.before.rules.pay != (pay := self.after.rules.pay):
            money = self.after.money
            lines.append(
                f"The study then costs up to {money(self.cost())} with fees, against a budget of "
                f"{money(pay.budget)}."
            )
        return lines + self.who_keeps_more()

    def cost(self) -> int:
        terms = self.after.terms
        promised = budget.promised_cost(terms)
        is_closed = self.after.design.state == FrozenDesign.State.CLOSED
        return promised if is_closed else max(promised, budget.projected_cost(terms))

    def who_keeps_more(self) -> list[str]:
        bonus = self.after.rules.pay.bonus
        if bonus >= self.before.rules.pay.bonus:
            return []
        may_earn_it = Q(outcome__in=["", Attempt.Outcome.FINISHED])
        keepers = Attempt.objects.filter(may_earn_it, promised_bonus__gt=bonus).order_by("pk")
        people = dict(keepers.values_list("participant__worker", "promised_bonus"))
        names = [f"{worker} ({self.after.money(cents)})" for worker, cents in people.items()]
        who = count(len(names), "person keeps", "people keep")
        return [f"{who} the bonus that they were shown or paid: {some(names)}."] if names else []

    def check(self) -> None:
        old, new, money = self.before.rules.pay, self.after.rules.pay, self.after.money
        if new.bonus > old.bonus and (cost := self.cost()) > new.budget:
            raise StudyError(
                f"With [pay] bonus at {money(new.bonus)} the study costs {money(cost)} with fees, "
                f"which is over [pay] budget of {money(new.budget)}. Nothing was changed. Lower "
                "the bonus, or raise the budget."
            )
        if (
            new.budget < old.budget
            and (bound := budget.promised_cost(self.after.terms)) > new.budget
        ):
            raise StudyError(
                f"[pay] budget cannot fall to {money(new.budget)}: {money(bound)} is spent, "
                "promised, or on offer in places that are open. Nothing was changed. "
                "`secondguess close --pause` withdraws the places."
            )

    def store(self) -> None:
        """Let the server see the new values."""
        self.after.design.rules = self.after.rules.model_dump(mode="json")
        self.after.design.save(update_fields=["rules"])
