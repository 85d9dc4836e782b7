"""Giving someone who arrives their attempt: the one they had, or a lease on a free sitting."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from hits import Arrival, BadArrival, Status
from studyapp.design.published import Published
from studyapp.models import (
    Attempt,
    FrozenDesign,
    Invitation,
    Participant,
    Payment,
    Posting,
    Sitting,
    Stray,
)
from studyapp.money.budget import affords_another
from studyapp.money.ledger import reward_key
from studyapp.money.owed import GAVE_UP, UNDECIDED, is_too_late
from studyapp.sittings import leases, refusals
from studyapp.sittings.history import History
from studyapp.sittings.platform_gate import asking_the_platform
from studyapp.sittings.refusals import Refusal, TurnedAway
from studyapp.sittings.steps import intro_pages
from studyapp.sittings.withdrawals import note_submission
from studyapp.storage.database import writing
from studyapp.storage.statements import Blank, find, insert, instances, rows, update


def admit(study: Published, arrival: Arrival, *, again: bool = False) -> Attempt:
    """Return the arrival's attempt, earlier or new. `again` asks for a further sitting."""
    if attempt := earlier_attempt(arrival, again):
        if is_too_late(study, attempt):
            restart_platform_clock(study, arrival, attempt)
        return attempt
    posting = check_entry(study, arrival)
    if arrival.submission_id:
        # MTurk gives a returned assignment's id to the next worker.
        for other in others_with_the_same_id(arrival):
            leases.note_status(other, Status.RETURNED)
    try:
        return lease(study, arrival, posting, again)
    except TurnedAway as turned:
        if posting is None or turned.refusal != refusals.FULL:
            raise
    learn_of_returns(study, posting)
    return lease(study, arrival, posting, again)


def others_with_the_same_id(arrival: Arrival) -> list[Attempt]:
    ids = {"worker": arrival.worker, "submission": arrival.submission_id}
    return instances(Attempt, undecided_of_others, **ids)


def undecided_of_others(worker: Blank, submission: Blank) -> QuerySet[Attempt]:
    same_id = Attempt.objects.filter(submission_id=submission, platform_status__in=UNDECIDED)
    return same_id.exclude(participant__worker=worker)


def restart_platform_clock(study: Published, arrival: Arrival, attempt: Attempt) -> None:
    """Restart an attempt's clock: accepting a HIT anew can bring the same id, with a new time."""
    now = timezone.now()
    if any(other.expires_at > now for other in others_with_the_same_id(arrival)):
        return
    with suppress(BadArrival, TurnedAway), asking_the_platform(study):
        study.platform.confirm(arrival)
        Attempt.objects.filter(pk=attempt.pk).update(started_at=now, platform_status="")


def learn_of_returns(study: Published, posting: Posting) -> None:
    """Ask the platform who gave up, since its sending someone suggests a place that is free."""
    with asking_the_platform(study):
        submissions = study.platform.submissions(posting.platform_id)
    gone = {s.id: s for s in submissions if s.status in GAVE_UP}
    Stray.objects.filter(submission_id__in=gone).delete()
    for attempt in Attempt.objects.filter(submission_id__in=gone):
        note_submission(study, attempt, gone[attempt.submission_id])


def earlier_attempt(arrival: Arrival, again: bool) -> Attempt | None:
    theirs = rows(newest_first, worker=arrival.worker, submission=arrival.submission_id)
    return next((find(Attempt, id=pk) for pk, ended_at in theirs if not (again and ended_at)), None)


def newest_first(worker: Blank, submission: Blank) -> QuerySet[Attempt, Any]:
    attempts = Attempt.objects.filter(participant__worker=worker, submission_id=submission)
    return attempts.order_by("-pk").values_list("pk", "ended_at")


def check_entry(study: Published, arrival: Arrival) -> Posting | None:
    if any(pilot.included(arrival.worker) for pilot in study.rules.pilots):
        raise TurnedAway(refusals.ENOUGH)
    if not study.platform.pays:
        invited = Invitation.objects.filter(code=arrival.worker)
        if not study.rules.recruit.open and not invited.exists():
            raise TurnedAway(refusals.UNINVITED)
        return None
    posting = find(Posting, platform_id=arrival.posting_id)
    if posting is None:
        raise TurnedAway(refusals.FOREIGN)
    with asking_the_platform(study):
        study.platform.confirm(arrival)
    # Paid already, though no attempt is here: it was forgotten, or lost with a restored backup.
    if find(Payment, key=reward_key(arrival.submission_id, arrival.worker)):
        raise TurnedAway(replace(refusals.ENOUGH, give_back=False))
    return posting


@writing()
def lease(study: Published, arrival: Arrival, posting: Posting | None, again: bool) -> Attempt:
    # Locking the person makes two tabs opened at once share one attempt.
    if not (participant := find(Participant, lock=True, worker=arrival.worker)):
        people = Participant.objects.select_for_update(no_key=True)
        participant, _ = people.get_or_create(worker=arrival.worker)
    if attempt := earlier_attempt(arrival, again):
        return attempt
    earlier = History(participant.pk)
    if has_done_enough(study, earlier):
        raise TurnedAway(refusals.ENOUGH)
    attempt = Attempt(
        participant=participant,
        posting_id=arrival.posting_id,
        submission_id=arrival.submission_id,
        return_to=arrival.return_to,
        promised_bonus=study.rules.pay.bonus,
    )
    if posting and (stray := find(Stray, submission_id=arrival.submission_id)):
        stray.delete()
    seat(study, attempt, earlier, posting.list_number if posting else None)
    if study.terms.by_invitation and attempt.awaits_consent:
        # Mail scanners open every invitation, and must not take the places.
        leases.release(Attempt.objects.filter(pk=attempt.pk))
    return attempt


def has_done_enough(study: Published, earlier: History) -> bool:
    limit = study.terms.sittings_per_person
    return limit is not None and len(earlier) >= limit


def on_offer(
    study: Published, list_number: int | None, attempt: Attempt | None = None
) -> QuerySet[Sitting]:
    """Return the free sittings that may be leased now, to a newcomer or a lapsed attempt."""
    if not study.is_recruiting:
        paused = study.design.state == FrozenDesign.State.PAUSED
        raise TurnedAway(refusals.PAUSED if paused else refusals.CLOSED)
    sittings = leases.free()
    if not affords_another(study.terms, sittings, attempt):
        raise TurnedAway(refusals.FULL)
    return sittings if list_number is None else sittings.filter(list_number=list_number)


def why_nobody_can_start(study: Published) -> Refusal | None:
    try:
        return None if on_offer(study, None).exists() else refusals.FULL
    except TurnedAway as turned:
        return turned.refusal


def seat(study: Published, attempt: Attempt, earlier: History, list_number: int | None) -> None:
    """Lease a sitting to an attempt that has seen no text yet, and save the attempt."""
    offered = on_offer(study, list_number, attempt if attempt.pk else None)
    attempt.expires_at = timezone.now() + study.terms.lease
    possible = earlier.unseen(offered)
    if len(study.protocol.groups) > 1:
        possible = leases.in_emptiest_conditions(in_own_condition(possible, attempt), offered)
    sitting = leases.take(possible, held_until=attempt.expires_at)
    if sitting is None:
        # One query, or a place taken between two would look like a text already seen.
        unseen = Q(pk__in=earlier.unseen(offered).values("pk"))
        left = offered.aggregate(free=Count("pk"), unseen=Count("pk", filter=unseen))
        only_seen = left["free"] and not left["unseen"]
        raise TurnedAway(refusals.SEEN if only_seen else refusals.FULL)
    if earlier.has_consented_to(study.design.consent_id):
        attempt.consent_id = study.design.consent_id
    attempt.sitting = sitting
    attempt.is_first, attempt.retrying = not earlier.has_had_the_introduction, ""
    consented = attempt.consent_id is not None
    attempt.intro = intro_pages(
        study.terms, sitting, consented=consented, is_first=attempt.is_first
    )
    (update if attempt.pk else insert)(attempt)
    Sitting.objects.filter(pk=sitting.pk).update(holder=attempt)


def in_own_condition(sittings: QuerySet[Sitting], attempt: Attempt) -> QuerySet[Sitting]:
    """Whoever has got past consent may have read a group's instructions, and so stays in it."""
    theirs = Attempt.objects.filter(participant_id=attempt.participant_id).order_by("pk")
    met = [name for name, consent in theirs.values_list("sitting__condition", "consent") if consent]
    return sittings.filter(condition=met[0]) if met else sittings


def may_do_another(study: Published, attempt: Attempt) -> bool:
    if study.platform.pays or has_done_enough(study, earlier := History(attempt.participant_id)):
        return False
    try:
        return in_own_condition(earlier.unseen(on_offer(study, None)), attempt).exists()
    except TurnedAway:
        return False
