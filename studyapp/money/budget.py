"""How much of the budget is spent or promised.

Two rules keep the cap. Nobody is given a place unless `projected_cost` leaves room to pay them.
No command moves money or opens a place unless `used` and `reserved` still fit afterwards.
The figures that commands print are put together from these in `forecast`.
"""

import math

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from hits import Status
from studyapp.design.terms import Terms
from studyapp.models import Attempt, FrozenDesign, Payment, Posting, Sitting, Stray
from studyapp.money.owed import UNDECIDED, earned

UNFINISHED = ("", Attempt.Outcome.STOPPED, Attempt.Outcome.OUT_OF_TIME)


def total(payments: QuerySet[Payment]) -> int:
    return payments.aggregate(total=Sum(F("amount") + F("fee")))["total"] or 0


def spent() -> int:
    """Return the ledger's total, with fees. A payment whose outcome is unknown counts as made."""
    return total(Payment.objects.all())


def used(terms: Terms) -> int:
    """Return what is gone from the budget: the ledger's total, and the cost of any pilots."""
    return spent() + terms.cost_of_pilots


def sittings_held_back() -> int:
    return Sitting.objects.filter(opens_at__isnull=False).count()


def reserved(terms: Terms) -> int:
    """Return the cost of the unpaid places, which the platform approves if nobody reviews them."""
    most = sum(posting.most_rewards for posting in Posting.objects.all())
    paid = Payment.objects.filter(kind=Payment.Kind.REWARD).count()
    return max(most - paid, 0) * terms.reward_cost


def projected_cost(terms: Terms, besides: Attempt | None = None) -> int:
    """Return the planned cost of the open sittings, plus any pilots and work that fills none.

    Every arrival asks for this, so it reads only the attempts that depart from the plan.
    """
    attempts = Attempt.objects.exclude(pk=besides.pk) if besides else Attempt.objects.all()
    at_work = Q(outcome="", expires_at__gt=timezone.now())
    left_early = attempts.filter(outcome__in=UNFINISHED).exclude(at_work)
    # Select only the ids, so that the database can answer from its index of unplanned pay.
    unplanned = Attempt.objects.filter(unplanned_pay__gt=0).values("pk")
    finished_late = attempts.filter(pk__in=unplanned).exclude(outcome__in=UNFINISHED)
    withdrawn = attempts.filter(returned=Attempt.Return.WITHDRAWAL, unplanned_pay=0)
    withdrawn = withdrawn.exclude(outcome__in=UNFINISHED)
    higher_bonus = attempts.filter(promised_bonus__gt=terms.rules.pay.bonus, unplanned_pay=0)
    higher_bonus = higher_bonus.exclude(returned=Attempt.Return.WITHDRAWAL)
    return (
        terms.cost_with_pilots(sittings_held_back())
        + total(Payment.objects.filter(attempt=None))
        + Stray.objects.count() * terms.reward_cost
        + cost_without_a_place(terms, left_early)
        + cost_without_a_place(terms, finished_late)
        + cost_without_a_place(terms, withdrawn)
        + cost_of_higher_bonuses(terms, higher_bonus.exclude(pk__in=left_early.values("pk")))
    )


def cost_without_a_place(terms: Terms, attempts: QuerySet[Attempt]) -> int:
    """Return what these attempts, which fill no sitting, have cost and can still cost."""
    cost = 0
    for attempt in attempts.defer("feedback").annotate(
        paid=Sum("payments__amount", default=0),
        fees=Sum("payments__fee", default=0),
        rewards=Count("payments", filter=Q(payments__kind=Payment.Kind.REWARD)),
    ):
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


def cost_of_higher_bonuses(terms: Terms, attempts: QuerySet[Attempt]) -> int:
    """Return the extra cost of these people, who were promised more than today's [pay] bonus."""
    largest, planned = terms.protocol.largest_bonus, terms.bonus_cost(terms.largest_bonus)
    bonuses = attempts.values_list("promised_bonus").annotate(Count("pk"))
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
