"""The life of an attempt after its lease: keeping its place, finishing and stopping."""

from contextlib import suppress
from datetime import timedelta
from statistics import median

from django.db import transaction
from django.utils import timezone

from studyapp.design.published import Published
from studyapp.models import Attempt
from studyapp.worker import leases
from studyapp.worker.arrivals import counted_attempts, on_offer, seat
from studyapp.worker.refusals import TurnedAway
from studyapp.worker.steps import SECONDS

#: How long someone who has lost their place may go on. Without an end, debts could arise for ever.
LATE_LIMIT = timedelta(days=1)


def locked(attempt: Attempt) -> Attempt:
    """The attempt as it stands, safe from a double click until the transaction ends."""
    attempts = Attempt.objects.select_for_update(of=["self"], no_key=True)
    return attempts.select_related("sitting", "participant").get(pk=attempt.pk)


def keep_place(study: Published, attempt: Attempt) -> Attempt:
    """Renew the lease of someone who is at work, or find them a place again after it expired."""
    now, lease = timezone.now(), study.terms.lease
    if attempt.ended_at or attempt.expires_at - now > lease / 2:
        return attempt
    with transaction.atomic():
        attempt = locked(attempt)
        if attempt.ended_at:
            return attempt
        if holds_a_place(study, attempt):
            attempt.expires_at = now + lease
            attempt.save(update_fields=["expires_at"])
        elif attempt.intro:
            leases.release(Attempt.objects.filter(pk=attempt.pk))
            earlier = counted_attempts(attempt.participant).exclude(pk=attempt.pk)
            same_list = attempt.sitting.list_number if study.platform.posts_each_list else None
            seat(study, attempt, earlier, same_list)
        elif now > attempt.expires_at + LATE_LIMIT:
            stop(study, attempt)
    return attempt


def holds_a_place(study: Published, attempt: Attempt) -> bool:
    now = timezone.now()
    until = now + study.terms.lease
    if attempt.expires_at > now:
        return leases.extend(attempt, until)
    with suppress(TurnedAway):
        same_items = on_offer(study, attempt.sitting.list_number)
        return leases.extend(attempt, until) or bool(
            leases.take(same_items, holder=attempt, held_until=until)
        )
    return False


def finish(study: Published, attempt: Attempt) -> None:
    attempt.outcome, attempt.ended_at = Attempt.Outcome.FINISHED, timezone.now()
    attempt.seconds_per_item = median_item_seconds(attempt)
    if not leases.fill(attempt):
        attempt.unplanned_pay = study.terms.reward
    attempt.save()


def median_item_seconds(attempt: Attempt) -> float:
    return median(map(sum, attempt.annotations.values_list(*SECONDS)))


def pay_for_stopping(study: Published, attempt: Attempt) -> int:
    earned = attempt.items_done * study.rules.pay.per_item
    # MTurk can pay nothing until the HIT is submitted, and then no less than its reward.
    return earned if study.platform.pays_part or not earned else study.terms.reward


def stop(study: Published, attempt: Attempt) -> None:
    attempt.outcome, attempt.ended_at = Attempt.Outcome.STOPPED, timezone.now()
    attempt.unplanned_pay = pay_for_stopping(study, attempt)
    attempt.save()
    leases.release(Attempt.objects.filter(pk=attempt.pk))
