"""The queries for whatever makes a study's cost depart from its plan. Each arrival runs them all.

They are for `statements` to run. `besides` is the id of an attempt to leave out.
"""

from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from studyapp.models import Attempt, Payment, Sitting, Stray
from studyapp.storage.statements import Blank

UNFINISHED = ("", Attempt.Outcome.STOPPED, Attempt.Outcome.OUT_OF_TIME)


def left_early(besides: Blank, now: Blank) -> QuerySet[Attempt]:
    return _with_payments(_gone(now).exclude(pk=besides))


def finished_late(besides: Blank, now: Blank) -> QuerySet[Attempt]:
    # Select only the ids, so that the database can answer from its index of unplanned pay.
    unplanned = Attempt.objects.filter(unplanned_pay__gt=0).values("pk")
    return _with_payments(_finished(besides).filter(pk__in=unplanned))


def withdrawn(besides: Blank, now: Blank) -> QuerySet[Attempt]:
    unpaid = _finished(besides).filter(returned=Attempt.Return.WITHDRAWAL, unplanned_pay=0)
    return _with_payments(unpaid)


def higher_bonuses(bonus: Blank, besides: Blank, now: Blank) -> QuerySet[Attempt, Any]:
    """Each promised bonus above `bonus`, with the number of places that have it."""
    promised = Attempt.objects.filter(promised_bonus__gt=bonus, unplanned_pay=0).exclude(pk=besides)
    promised = promised.exclude(returned=Attempt.Return.WITHDRAWAL)
    in_a_place = promised.exclude(pk__in=_gone(now).values("pk"))
    return in_a_place.values_list("promised_bonus").annotate(Count("pk"))


def held_back() -> QuerySet[Sitting, Any]:
    """The number of sittings that are held back, for each value of `is_filled` among them."""
    waiting = Sitting.objects.filter(opens_at__isnull=False)
    return waiting.values_list("is_filled").annotate(Count("pk"))


def payments_without_an_attempt() -> QuerySet[Payment, Any]:
    return Payment.objects.filter(attempt=None).values_list("amount", "fee")


def strays() -> QuerySet[Stray, Any]:
    return Stray.objects.values_list("pk")


def _gone(now: Blank) -> QuerySet[Attempt]:
    return Attempt.objects.filter(outcome__in=UNFINISHED).exclude(outcome="", expires_at__gt=now)


def _finished(besides: Blank) -> QuerySet[Attempt]:
    return Attempt.objects.exclude(pk=besides).exclude(outcome__in=UNFINISHED)


def _with_payments(attempts: QuerySet[Attempt]) -> QuerySet[Attempt]:
    return attempts.defer("feedback").annotate(
        paid=Sum("payments__amount", default=0),
        fees=Sum("payments__fee", default=0),
        rewards=Count("payments", filter=Q(payments__kind=Payment.Kind.REWARD)),
    )
