"""How much of the budget is spent or promised."""

import math

from django.db.models import Count, F, QuerySet, Sum

from studyapp.design.terms import Terms
from studyapp.models import Attempt, Payment, Sitting


def total(payments: QuerySet[Payment]) -> int:
    return payments.aggregate(total=Sum(F("amount") + F("fee")))["total"] or 0


def spent() -> int:
    """With fees. A payment whose outcome is unknown counts as made."""
    return total(Payment.objects.all())


def unplanned_cost(terms: Terms) -> int:
    """What is owed or paid for work that filled no place."""
    amounts = Attempt.objects.filter(unplanned_pay__gt=0).values_list("unplanned_pay")
    cost = total(Payment.objects.filter(attempt=None))
    for amount, count in amounts.annotate(Count("pk")):
        whole = amount >= terms.reward
        cost += count * (terms.sitting_cost.total if whole else amount + terms.bonus_fee(amount))
    return cost


def projected_cost(terms: Terms) -> int:
    """What the study will have cost once every place is filled."""
    return terms.cost.total + unplanned_cost(terms)


def affords_another(terms: Terms, free: QuerySet[Sitting]) -> bool:
    """Whether one more of the free sittings can be promised within the budget."""
    over = projected_cost(terms) - terms.rules.pay.budget
    unaffordable = math.ceil(over / terms.sitting_cost.total)
    return over <= 0 or free[unaffordable : unaffordable + 1].exists()
