"""How much of the budget is spent or promised.

Two rules keep the cap. Nobody is given a place unless `projected_cost` leaves room to pay them.
No command moves money or opens a place unless `used` and `reserved` still fit afterwards.
The figures that commands print are put together from these in `forecast`.
"""

import math
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from hits import Status
from studyapp.design.terms import Terms
from studyapp.models import Attempt, FrozenDesign, Payment, Posting, Sitting
from studyapp.money.owed import UNDECIDED, earned
from studyapp.money.unplanned import (
    finished_late,
    held_back,
    higher_bonuses,
    left_early,
    payments_without_an_attempt,
    strays,
    withdrawn,
)
from studyapp.storage.statements import Value, instances, rows


def total(payments: QuerySet[Payment]) -> int:
    return payments.aggregate(total=Sum(F("amount") + F("fee")))["total"] or 0


def spent() -> int:
    """Return the ledger's total, with fees. A payment whose outcome is unknown counts as made."""
    return total(Payment.objects.all())


def used(terms: Terms) -> int:
    """Return what is gone from the budget: the ledger's total, and the cost of any pilots."""
    return spent() + terms.cost_of_pilots


def sittings_held_back() -> int:
    return sum(number for _, number in rows(held_back))


def reserved(terms: Terms) -> int:
    """Return the cost of the unpaid places, which the platform approves if nobody reviews them."""
    most = sum(posting.most_rewards for posting in Posting.objects.all())
    paid = Payment.objects.filter(kind=Payment.Kind.REWARD).count()
    return max(most - paid, 0) * terms.reward_cost


def projected_cost(terms: Terms, besides: Attempt | None = None) -> int:
    """Return the planned cost of the open sittings, plus any pilots and work that fills none.

    Every arrival asks for this, so it reads only the attempts that depart from the plan.
    """
    values: dict[str, Value] = {"besides": besides.pk if besides else 0, "now": timezone.now()}
    without_a_place = [
        attempt
        for query in (left_early, finished_late, withdrawn)
        for attempt in instances(Attempt, query, **values)
    ]
    bonuses = rows(higher_bonuses, bonus=terms.rules.pay.bonus, **values)
    return (
        terms.cost_with_pilots(sittings_held_back())
        + sum(amount + fee for amount, fee in rows(payments_without_an_attempt))
        + len(rows(strays)) * terms.reward_cost
        + cost_without_a_place(terms, without_a_place)
        + cost_of_higher_bonuses(terms, bonuses)
    )


def cost_without_a_place(terms: Terms, attempts: Iterable[Any]) -> int:
    """Return what these attempts, which fill no sitting, have cost and can still cost."""
    cost = 0
    for attempt in attempts:
        owed = max(earned(attempt, terms) - attempt.paid, 0)
        if not attempt.rewards and may_be_approved(attempt, terms, owed):
            # Approval pays the whole reward, however little was done.
            cost += terms.reward_cost
            owed = max(owed - terms.reward, 0)
        cost += attempt.paid + attempt.fees + terms.bonus_cost(owed)
    return cost


def may_be_approved(attempt: Attempt, terms: Terms, owed: int) -> bool:
    """Whether the platform can still come to pay this attempt the whole reward."""
    if attempt.platform_status in UNDECIDED:
        # On Prolific anyone can hand in. On MTurk only those to whom our last page gave a form.
        return terms.platform.pays and (terms.platform.pays_part or owed > 0)
    return attempt.platform_status in (Status.SUBMITTED, Status.PENDING)


def cost_of_higher_bonuses(terms: Terms, bonuses: list[list[int]]) -> int:
    """Return the extra cost of each bonus above today's, for the number who were promised it."""
    largest, planned = terms.protocol.largest_bonus, terms.bonus_cost(terms.largest_bonus)
    return sum(people * (terms.bonus_cost(bonus + largest) - planned) for bonus, people in bonuses)


def promised_cost(terms: Terms) -> int:
    """Return the most that the study costs by the plan if nobody else is given a place."""
    free = Sitting.objects.filter(is_filled=False, opens_at=None, held_until__lte=timezone.now())
    projected = projected_cost(terms) - free.count() * terms.sitting_cost.total
    return max(projected, used(terms) + reserved(terms))


def affords_another(
    terms: Terms, free: QuerySet[Sitting], besides: Attempt | None = None, *, extra: bool = False
) -> bool:
    """Whether one of the free sittings, or an `extra` one, can be promised within the budget."""
    sitting_cost = terms.sitting_cost.total
    excess = projected_cost(terms, besides) + extra * sitting_cost - terms.rules.pay.budget
    if excess <= 0:
        return True
    must_stay_free = math.ceil(excess / sitting_cost) - extra
    with transaction.atomic():
        # Lock until the caller has taken its sitting, or two arrivals could count the same money.
        FrozenDesign.objects.select_for_update(no_key=True).first()
        return free[must_stay_free : must_stay_free + 1].exists()
