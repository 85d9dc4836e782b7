"""How much of the budget is spent or promised."""

import math

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from hits import Status
from studyapp.design.terms import Terms
from studyapp.models import Attempt, FrozenDesign, Payment, Sitting, Stray


def total(payments: QuerySet[Payment]) -> int:
    return payments.aggregate(total=Sum(F("amount") + F("fee")))["total"] or 0


def spent() -> int:
    """With fees. A payment whose outcome is unknown counts as made."""
    return total(Payment.objects.all())


def unplanned_cost(terms: Terms) -> int:
    """What is owed or paid for work that filled no place."""
    # Approval pays the whole reward, however little was done.
    approved = Payment.objects.filter(
        kind=Payment.Kind.REWARD, attempt__outcome__in=["", Attempt.Outcome.STOPPED]
    )
    owed = Attempt.objects.filter(unplanned_pay__gt=0).exclude(pk__in=approved.values("attempt"))
    cost = total(Payment.objects.filter(attempt=None)) + total(approved)
    for amount, count in owed.values_list("unplanned_pay").annotate(Count("pk")):
        whole = amount >= terms.reward
        cost += count * (terms.sitting_cost.total if whole else amount + terms.bonus_fee(amount))
    return cost


def rewards_to_come(terms: Terms) -> int:
    """With fees, what the platform may yet pay by itself: it approves what nobody reviews."""
    if not terms.platform.pays:
        return 0
    at_work = Q(outcome="", expires_at__gt=timezone.now())
    has_earned = Q(outcome=Attempt.Outcome.FINISHED) | Q(unplanned_pay__gte=terms.reward)
    may_submit = Q(platform_status__in=["", Status.ACTIVE]) & (at_work | has_earned)
    attempts = Attempt.objects.filter(may_submit | Q(platform_status=Status.SUBMITTED))
    return (attempts.count() + Stray.objects.count()) * (terms.reward + terms.reward_fee)


def projected_cost(terms: Terms) -> int:
    """What the study will have cost once every place is filled."""
    return terms.cost.total + unplanned_cost(terms)


def affords_another(terms: Terms, free: QuerySet[Sitting]) -> bool:
    """Whether one more of the free sittings can be promised within the budget."""
    over = projected_cost(terms) - terms.rules.pay.budget
    if over <= 0:
        return True
    unaffordable = math.ceil(over / terms.sitting_cost.total)
    with transaction.atomic():
        # Held until the caller has taken its sitting, or two arrivals could count the same money.
        FrozenDesign.objects.select_for_update(no_key=True).first()
        return free[unaffordable : unaffordable + 1].exists()
