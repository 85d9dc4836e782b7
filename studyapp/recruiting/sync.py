"""Bringing our record into line with the platform's. Nothing here changes the platform."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from tqdm import tqdm

import hits
from hits import Refused, Status, Submission
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.models import AccountedWork, Attempt, Failure, FrozenDesign, Payment, Posting, Stray
from studyapp.money import ledger
from studyapp.money.owed import GAVE_UP, debts
from studyapp.money.returns import has_completion_code
from studyapp.recruiting import postings
from studyapp.recruiting.failures import remembering_failure
from studyapp.sittings.leases import note_status
from studyapp.sittings.withdrawals import note_submission
from studyapp.words import count, some


class StaleCopy(StudyError):
    """The platform shows finished work that this database lacks."""


@dataclass(frozen=True)
class PlatformRecord:
    #: The postings, by our own key for each.
    postings: dict[str, hits.Posting]
    submissions: list[Submission]


@remembering_failure(Failure.Work.READING)
def fetch(study: Published, *, accept_unknown_work: bool = False) -> PlatformRecord:
    """Read every posting and submission from the platform, and update our database to match."""
    found = postings.find_postings(study)
    reading = tqdm(found, desc="Reading", unit="posting", disable=None, leave=False)
    submissions = [s for posting in reading for s in study.platform.submissions(posting.id)]
    check_work_is_known(study, submissions, accept=accept_unknown_work)
    if found and not study.design.quote:
        ledger.store_quote(study, study.terms.with_quote().quote)
    reconcile(study, submissions, is_live=True)
    postings.note_states(study, found, submissions)
    if Posting.objects.filter(state=Posting.State.STOPPED).exists():
        study.set_state(FrozenDesign.State.CLOSED)
    for bonus in ledger.unknown_bonuses().select_related("attempt"):
        if bonus.attempt:
            # One that cannot be looked up stays in doubt, and is listed as such.
            with suppress(Refused):
                ledger.reconcile_bonuses(study, bonus.attempt)
    if found:
        ledger.quote_bonuses(study, debts(study))
    return PlatformRecord({posting.key: posting for posting in found}, submissions)


def check_work_is_known(
    study: Published, submissions: Sequence[Submission], *, accept: bool
) -> None:
    """Raise `StaleCopy` if someone who has no finished attempt here has the completion code.

    Only a finisher is shown that code, so another database must have seen them.
    """
    finished = Attempt.objects.filter(outcome=Attempt.Outcome.FINISHED)
    known = {
        ledger.reward_key(*ids)
        for ids in finished.values_list("submission_id", "participant__worker")
    }
    known |= {*AccountedWork.objects.values_list("key", flat=True)}
    known |= {*Payment.objects.values_list("key", flat=True)}
    claimed = {
        ledger.reward_key(s.id, s.worker): s.id
        for s in submissions
        if has_completion_code(study, s)
    }
    unknown = {key: submission for key, submission in claimed.items() if key not in known}
    if unknown and not accept:
        raise StaleCopy(
            f"{study.platform.title} shows {count(len(unknown), 'finished submission')} that this "
            f"database does not know ({some(list(unknown.values()))}). It is probably a stale "
            "copy or an older backup, so nothing was paid or changed. Use the folder that the "
            "server runs from. If no newer database exists, or someone passed the completion code "
            "on, run `secondguess sync --accept-unknown-work`."
        )
    AccountedWork.objects.bulk_create([AccountedWork(key=key) for key in unknown], batch_size=500)


def reconcile(study: Published, submissions: Sequence[Submission], *, is_live: bool = False) -> int:
    """Store the statuses and approvals of these submissions, and count those with an attempt here.

    Returns are explained only if the record `is_live`: a results file may be old, and does not say
    who was asked to return.
    """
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
                ledger.record_approval(study, key, attempt, submission.posting_id)
            elif key in rewards and submission.status != Status.PENDING:
                # An approval in doubt never arrived. Drop its line: approving again cannot pay
                # twice.
                Payment.objects.filter(key=key).delete()
                del rewards[key]
        if attempt:
            if key in unclaimed:
                Payment.objects.filter(key=key).update(attempt=attempt)
            if is_live:
                note_submission(study, attempt, submission)
            elif attempt.platform_status != Status.TIMED_OUT or submission.status not in GAVE_UP:
                # A time-out is kept, since it shows that a later return was no withdrawal.
                note_status(attempt, submission.status)
        is_unmatched = not attempt and key not in rewards
        if is_unmatched and submission.status in (Status.SUBMITTED, Status.PENDING):
            facts = {"is_handed_in": True}
            if has_completion_code(study, submission):
                facts["has_completion_code"] = True
            if submission.return_requested:
                facts["is_asked_to_return"] = True
            Stray.objects.update_or_create(submission_id=submission.id, defaults=facts)
        elif submission.id in strays and not (is_unmatched and submission.status == Status.ACTIVE):
            Stray.objects.filter(submission_id=submission.id).delete()
    return sum((s.id, s.worker) in attempts for s in submissions)
