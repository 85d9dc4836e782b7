"""What a restore must not undo: money that has moved, and the end of recruiting."""

from collections import Counter

from django.db import transaction
from django.db.models import F, Sum

from studyapp.models import Attempt, FrozenDesign, Payment
from studyapp.money.ledger import bonus_key, reward_key


def carry_into_archive() -> None:
    """If the "archive" database is of this very study, add those facts to it."""
    present = FrozenDesign.objects.first()
    archived = FrozenDesign.objects.using("archive")
    if present is None or not archived.filter(key=present.key).exists():
        return
    with transaction.atomic("archive"):
        if present.state in (FrozenDesign.State.PAUSED, FrozenDesign.State.CLOSED):
            archived.update(state=present.state)
        carry_payments()


def carry_payments() -> None:
    ledger = Payment.objects.using("archive")
    states = dict(ledger.values_list("key", "state"))
    attempts = Attempt.objects.using("archive").select_related("participant")
    by_key = {attempt.key: attempt for attempt in attempts}
    paid = Counter(dict(ledger.values_list("attempt").annotate(Sum("amount"))))
    # The lines of someone since forgotten name no attempt, but their keys derive from it.
    owners = {reward_key(a.submission_id, a.participant.worker): a for a in by_key.values()}
    owners |= {bonus_key(a, paid[a.pk]): a for a in by_key.values()}
    for line in Payment.objects.annotate(attempt_key=F("attempt__key")).order_by("pk"):
        if line.key not in states:
            attempt = by_key.get(line.attempt_key) or owners.get(line.key)
            if attempt:
                paid[attempt.pk] += line.amount
                owners[bonus_key(attempt, paid[attempt.pk])] = attempt
            line.pk, line.attempt_id = None, attempt.pk if attempt else None
            ledger.bulk_create([line])
        elif states[line.key] == Payment.State.UNKNOWN:
            ledger.filter(key=line.key).update(state=line.state, recorded_at=line.recorded_at)
