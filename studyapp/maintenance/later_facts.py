"""What a restore must not undo: money moved or promised, withdrawals, interim looks, settings."""

from collections import Counter

from django.db import transaction
from django.db.models import F, Sum

from studyapp.design.rules import Rules
from studyapp.models import NEVER, Attempt, FrozenDesign, Invitation, Payment, Sitting
from studyapp.money.ledger import bonus_key, reward_key


def add_later_facts_to_archive() -> set[str]:
    """Copy later payments, promises, withdrawals and settings into a backup of this same study.

    Return the names of the files that have changed since the backup, and so must be kept.
    """
    present = FrozenDesign.objects.first()
    archived = FrozenDesign.objects.using("archive")
    older = archived.filter(key=present.key).first() if present else None
    if present is None or older is None:
        return set()
    with transaction.atomic("archive"):
        present.consent.save(using="archive")
        archived.update(
            state=present.state,
            rules=present.rules,
            consent=present.consent_id,
            interim_looks=present.interim_looks,
        )
        invitations = [
            Invitation(code=code)
            for code in Invitation.objects.order_by("pk").values_list("code", flat=True)
        ]
        Invitation.objects.using("archive").bulk_create(invitations, 500, ignore_conflicts=True)
        add_opened_places()
        add_promises()
        add_withdrawals()
        add_payments()
    has_changed = {
        "study.toml": Rules.model_validate(older.rules) != Rules.model_validate(present.rules),
        "consent.md": older.consent_id != present.consent_id,
    }
    return {name for name in has_changed if has_changed[name]}


def add_opened_places() -> None:
    opened = Sitting.objects.filter(opens_at=None).count()
    Sitting.objects.using("archive").filter(opens_at__lte=opened).update(opens_at=None)


def add_promises() -> None:
    promised = dict(
        Attempt.objects.filter(promised_bonus__gt=0).values_list("key", "promised_bonus")
    )
    archived = Attempt.objects.using("archive")
    attempts = list(archived.only("key", "promised_bonus"))
    for attempt in attempts:
        attempt.promised_bonus = max(attempt.promised_bonus, promised.get(attempt.key, 0))
    archived.bulk_update(attempts, ["promised_bonus"], batch_size=500)


def add_withdrawals() -> None:
    withdrawn = Attempt.objects.filter(returned=Attempt.Return.WITHDRAWAL)
    for key, status, pay in withdrawn.values_list("key", "platform_status", "unplanned_pay"):
        archived = Attempt.objects.using("archive").filter(key=key)
        archived.update(
            returned=Attempt.Return.WITHDRAWAL, platform_status=status, unplanned_pay=pay
        )
        places = Sitting.objects.using("archive").filter(holder__in=archived)
        places.update(is_filled=False, holder=None, held_until=NEVER)


def add_payments() -> None:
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
