"""The life of an attempt after its lease: keeping its place, finishing and stopping."""

from contextlib import suppress
from datetime import timedelta
from statistics import median
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from studyapp.design.published import Published
from studyapp.models import Attempt, FrozenDesign, Participant, Stray, Trial
from studyapp.money.budget import affords_another, promised_cost
from studyapp.money.owed import SETTLED, is_too_late, pay_for_part
from studyapp.sittings import leases, refusals
from studyapp.sittings.arrivals import on_offer, seat
from studyapp.sittings.exclusion_rules import fill_unless_replaced
from studyapp.sittings.history import History
from studyapp.sittings.refusals import TurnedAway
from studyapp.storage.statements import Blank, find, rows, update

#: How long someone who has lost their place may go on. Without an end, debts could arise for ever.
LATE_LIMIT = timedelta(days=1)
#: Indexed fields that no step changes. SQLite would write each one's index to disk at every answer.
NOT_PROGRESS = (
    *("key", "participant", "sitting", "submission_id"),
    *("returned", "outcome", "promised_bonus", "unplanned_pay"),
)


def locked(attempt: Attempt) -> Attempt:
    """Reread the attempt, and lock it against a double click until the transaction ends."""
    if found := find(Attempt, joined=("sitting", "participant"), lock=True, id=attempt.pk):
        return found
    raise TurnedAway(refusals.GONE)


def save_progress(attempt: Attempt) -> None:
    """Save a locked attempt that has moved on, but has not ended."""
    update(attempt, besides=NOT_PROGRESS)


def keep_place(study: Published, attempt: Attempt) -> Attempt:
    """Renew the lease of someone who is at work, or find them a place again after it expired."""
    now, lease = timezone.now(), study.terms.lease
    if attempt.ended_at or attempt.expires_at - now > lease / 2:
        return attempt
    with transaction.atomic():
        attempt = locked(attempt)
        if attempt.ended_at:
            return attempt
        # The platform is sending someone in their stead, whose place this is.
        if attempt.expires_at <= now and is_too_late(study, attempt):
            if attempt.intro:
                raise TurnedAway(refusals.TIMED_OUT)
            return attempt
        # Before consent any sitting will do, and the next in line keeps the lists balanced.
        keeps_its_texts = attempt.expires_at > now or not attempt.awaits_consent
        if keeps_its_texts and holds_a_place(study, attempt):
            attempt.expires_at = now + lease
            attempt.save(update_fields=["expires_at"])
        elif attempt.intro:
            leases.release(Attempt.objects.filter(pk=attempt.pk))
            earlier = History(attempt.participant_id, besides=attempt.pk)
            same_list = attempt.sitting.list_number if study.platform.posts_each_list else None
            seat(study, attempt, earlier, same_list)
    return attempt


def is_out_of_time(study: Published, attempt: Attempt) -> bool:
    """Say whether a lapsed attempt must end. It may go on for a day, while it can be paid."""
    now = timezone.now()
    if attempt.ended_at or attempt.intro or attempt.expires_at > now:
        return False
    is_affordable = affords_another(study.terms, leases.free(), attempt, extra=True)
    return now > attempt.expires_at + LATE_LIMIT or not is_affordable


def end_if_out_of_time(study: Published, attempt: Attempt) -> Attempt:
    if is_out_of_time(study, attempt):
        with transaction.atomic():
            if not (attempt := locked(attempt)).ended_at:
                stop(study, attempt, Attempt.Outcome.OUT_OF_TIME)
    return attempt


def end_after_late_answer(study: Published, attempt: Attempt) -> None:
    """End an attempt that is out of time, and pay for its last answer if the budget allows.

    What that answer earned is in `attempt`, and not yet in the database.
    """
    before = Attempt.objects.get(pk=attempt.pk)
    # Held until the transaction ends, or two people could be promised the same money.
    FrozenDesign.objects.select_for_update(no_key=True).first()
    limit = max(study.rules.pay.budget, promised_cost(study.terms))
    stop(study, attempt, Attempt.Outcome.OUT_OF_TIME)
    if promised_cost(study.terms) > limit:
        attempt.items_done, attempt.answer_bonus = before.items_done, before.answer_bonus
        stop(study, attempt, Attempt.Outcome.OUT_OF_TIME)


def has_unpaid_text(attempt: Attempt) -> bool:
    """Whether the person finished a text after their time, and the budget could not pay for it."""
    if attempt.outcome != Attempt.Outcome.OUT_OF_TIME:
        return False
    finished = attempt.trials.filter(is_complete=True).exclude(item=None)
    return finished.count() > attempt.texts_finished


def holds_a_place(study: Published, attempt: Attempt) -> bool:
    now = timezone.now()
    until = now + study.terms.lease
    if attempt.expires_at > now:
        return leases.extend(attempt, until)
    with suppress(TurnedAway):
        same_items = on_offer(study, None, attempt).filter(cell=attempt.sitting.cell)
        return leases.extend(attempt, until) or bool(
            leases.take(same_items, holder=attempt, held_until=until)
        )
    return False


def finish(study: Published, attempt: Attempt) -> None:
    attempt.outcome, attempt.ended_at = Attempt.Outcome.FINISHED, timezone.now()
    attempt.seconds_per_item = median_item_seconds(attempt)
    if not fill_unless_replaced(attempt, study.rules):
        attempt.unplanned_pay = study.terms.reward
    update(attempt)


def median_item_seconds(attempt: Attempt) -> float | None:
    timed = [seconds for (seconds,) in rows(item_seconds, attempt=attempt.pk)]
    return median(timed) if timed else None


def item_seconds(attempt: Blank) -> QuerySet[Trial, Any]:
    timed = Trial.objects.filter(attempt_id=attempt, item__isnull=False, seconds__isnull=False)
    return timed.values_list("seconds")


def stop(study: Published, attempt: Attempt, outcome: str = Attempt.Outcome.STOPPED) -> None:
    attempt.outcome, attempt.ended_at = outcome, timezone.now()
    attempt.unplanned_pay = pay_for_part(attempt, study.terms)
    attempt.save()
    leases.release(Attempt.objects.filter(pk=attempt.pk))


def decline(study: Published, attempt: Attempt) -> None:
    """Keep only what the budget needs: a submission that the platform may come to approve."""
    leases.release(Attempt.objects.filter(pk=attempt.pk))
    if study.platform.pays and study.platform.pays_part and attempt.platform_status not in SETTLED:
        Stray.objects.get_or_create(
            submission_id=attempt.submission_id, defaults={"is_handed_in": False}
        )
    attempt.delete()
    if Participant.objects.filter(pk=attempt.participant_id, attempts=None).delete()[0]:
        FrozenDesign.objects.update(declined=F("declined") + 1)


def promise_bonus(study: Published, attempt: Attempt) -> None:
    """Call this for a page that shows someone their pay."""
    if (bonus := study.rules.pay.bonus) > attempt.promised_bonus:
        Attempt.objects.filter(pk=attempt.pk, promised_bonus__lt=bonus).update(promised_bonus=bonus)
