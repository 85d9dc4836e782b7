"""Bringing our record into line with the platform's."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from tqdm import tqdm

import hits
from hits import Refused, Status, Submission
from studyapp.design.published import Published
from studyapp.models import Attempt, FrozenDesign, Payment, Posting, Stray
from studyapp.money import ledger
from studyapp.worker import leases

WHOLE_STUDY = "all"


def store(posting: hits.Posting) -> None:
    number = None if posting.key == WHOLE_STUDY else int(posting.key)
    values = {"platform_id": posting.id, "list_number": number, "places": posting.places}
    Posting.objects.update_or_create(key=posting.key, defaults=values)


def find_postings(study: Published) -> list[hits.Posting]:
    """Ask the platform, since a killed `publish` may have made one that we never heard of."""
    known = set(Posting.objects.values_list("platform_id", "places"))
    postings = study.platform.postings(study.offer)
    for posting in postings:
        if (posting.id, posting.places) not in known:
            store(posting)
    return postings


def fetch(study: Published) -> tuple[list[hits.Posting], list[Submission]]:
    """Read the platform's whole record and reconcile with it. This changes nothing there."""
    postings = find_postings(study)
    reading = tqdm(postings, desc="Reading", unit="posting", disable=None, leave=False)
    submissions = [s for posting in reading for s in study.platform.submissions(posting.id)]
    reconcile(study, submissions)
    for bonus in ledger.unknown_bonuses().select_related("attempt"):
        if bonus.attempt:
            # One that cannot be looked up stays in doubt, and is listed as such.
            with suppress(Refused):
                ledger.reconcile_bonuses(study, bonus.attempt)
    return postings, submissions


def sync(study: Published) -> list[Submission]:
    postings, submissions = fetch(study)
    if study.design.state == FrozenDesign.State.OPEN and leases.free().exists():
        for posting in postings:
            study.platform.refill(posting)
    return submissions


def reconcile(study: Published, submissions: Sequence[Submission]) -> int:
    """Return how many of these submissions have an attempt here."""
    attempts = {
        (attempt.submission_id, attempt.participant.worker): attempt
        for attempt in Attempt.objects.exclude(submission_id="").select_related("participant")
    }
    rewards = dict(Payment.objects.filter(kind=Payment.Kind.REWARD).values_list("key", "state"))
    strays = set(Stray.objects.values_list("submission_id", flat=True))
    unclaimed = set(Payment.objects.filter(attempt=None).values_list("key", flat=True))
    for submission in submissions:
        attempt = attempts.get((submission.id, submission.worker))
        key = ledger.reward_key(submission.id, submission.worker)
        if rewards.get(key) != Payment.State.PAID:
            if submission.status == Status.APPROVED:
                ledger.record_approval(study, key, attempt)
            elif key in rewards:
                # The approval in doubt never arrived, and approving twice cannot pay twice.
                Payment.objects.filter(key=key).delete()
        if attempt:
            if key in unclaimed:
                Payment.objects.filter(key=key).update(attempt=attempt)
            note_status(attempt, submission.status)
        is_unpaid = submission.status == Status.SUBMITTED and rewards.get(key) != Payment.State.PAID
        if is_unpaid and not attempt:
            Stray.objects.get_or_create(submission_id=submission.id)
        elif submission.id in strays:
            Stray.objects.filter(submission_id=submission.id).delete()
    return sum((s.id, s.worker) in attempts for s in submissions)


def note_status(attempt: Attempt, status: Status) -> None:
    # An approval is final, so an older results file cannot undo it.
    if attempt.platform_status not in (status, Status.APPROVED):
        with transaction.atomic():
            same = Attempt.objects.filter(pk=attempt.pk)
            same.update(platform_status=status)
            if status != Status.ACTIVE:
                leases.release(same)
