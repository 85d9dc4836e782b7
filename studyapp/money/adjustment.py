"""Changing the keys of study.toml that are not frozen: shown, checked, and only then stored."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from django.db.models import Q

from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.folder.study import StudyFile
from studyapp.models import Attempt
from studyapp.money.forecast import Forecast, forecast
from studyapp.words import count, some


@dataclass(frozen=True)
class Adjustment:
    """The study as it is stored, and as it would be with study.toml's adjustable keys."""

    before: Published
    after: Published
    #: Whether recruiting is about to go on, even if the study is closed now.
    reopens: bool = False

    @classmethod
    def of(cls, study: Published, file: StudyFile, *, except_bonus: bool = False) -> Self:
        rules = study.rules.adjusted(file, except_bonus=except_bonus)
        return cls(study, replace(study, rules=rules))

    @cached_property
    def figures(self) -> Forecast:
        return forecast(self.after)

    def changes(self) -> list[str]:
        def shown(study: Published, table: str, key: str) -> str:
            value = getattr(getattr(study.rules, table), key)
            return study.money(value) if table == "pay" else str(value or "nothing")

        values = {
            name: (shown(self.before, *name), shown(self.after, *name))
            for name in sorted(self.before.rules.adjustable())
        }
        for name, model in self.after.rules.chat_models.items():
            before = self.before.rules.chat_models[name].endpoint
            values[f"models.{name}", "endpoint"] = before, model.endpoint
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
        return self.figures.if_filled if self.reopens else self.figures.at_most

    def who_keeps_more(self) -> list[str]:
        """Name the people who keep a higher bonus, promised to them before it was lowered."""
        bonus = self.after.rules.pay.bonus
        if bonus >= self.before.rules.pay.bonus:
            return []
        may_earn_it = Q(outcome__in=["", Attempt.Outcome.FINISHED])
        keepers = Attempt.objects.filter(may_earn_it, promised_bonus__gt=bonus).order_by("pk")
        keepers = keepers.exclude(returned=Attempt.Return.WITHDRAWAL)
        people = dict(keepers.values_list("participant__worker", "promised_bonus"))
        names = [f"{worker} ({self.after.money(cents)})" for worker, cents in people.items()]
        who = count(len(names), "person keeps", "people keep")
        return [f"{who} the bonus that they were shown or paid: {some(names)}."] if names else []

    def check(self) -> None:
        """Refuse a higher bonus that the budget cannot cover, or a budget below its promises."""
        old, new, money = self.before.rules.pay, self.after.rules.pay, self.after.money
        if new.bonus > old.bonus and (cost := self.cost()) > new.budget:
            raise StudyError(
                f"With [pay] bonus at {money(new.bonus)} the study costs {money(cost)} with fees, "
                f"which is over [pay] budget of {money(new.budget)}. Nothing was changed. Lower "
                "the bonus, or raise the budget."
            )
        if new.budget < old.budget and (bound := self.figures.promised) > new.budget:
            raise StudyError(
                f"[pay] budget cannot fall to {money(new.budget)}: {money(bound)} is spent, "
                "promised, or on offer in places that are open. The budget was not changed. "
                "`secondguess close --pause` withdraws the places."
            )

    def store(self) -> None:
        """Save the adjusted rules in the database, from which the server reads them."""
        self.after.design.rules = self.after.rules.model_dump(mode="json")
        self.after.design.save(update_fields=["rules"])

    def store_all_but_a_higher_bonus(self) -> None:
        """Save all changes except a rise in the bonus, which must wait for the platform's calls.

        The calls may fail, and a bonus that a participant has been shown cannot be taken back.
        """
        bonus = min(self.before.rules.pay.bonus, self.after.rules.pay.bonus)
        replace(self, after=with_bonus(self.after, bonus)).store()


def with_bonus(study: Published, bonus: int) -> Published:
    pay = study.rules.pay.model_copy(update={"bonus": bonus})
    return replace(study, rules=study.rules.model_copy(update={"pay": pay}))


def store_a_lower_bonus(study: Published, file: StudyFile) -> tuple[Published, list[str]]:
    """Store [pay] bonus if it has fallen, and return the study with what to tell the researcher.

    Call this before anything that can fail: each person who arrives is promised the stored bonus.
    """
    if file.pay.bonus >= study.rules.pay.bonus:
        return study, []
    lowering = Adjustment(study, with_bonus(study, file.pay.bonus))
    lowering.store()
    notes = [f"{change}, from now on." for change in lowering.changes()]
    return lowering.after, notes + lowering.who_keeps_more()
