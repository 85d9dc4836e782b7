"""Submissions that await review without having earned the reward, and asking for their return."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hits import PlatformError, Refused, Status, Submission
from protocols.phrases import Phrase
from studyapp.design.published import Published
from studyapp.models import AccountedWork, Attempt, Payment, Stray
from studyapp.money.ledger import reward_key
from studyapp.money.owed import earned

STOPPED_EARLY = Phrase(
    "You stopped early. Once you return this, we pay what you earned as a bonus."
)
NO_WORK = Phrase("We have no finished work for this submission. Please return it, or message us.")


@dataclass
class Unearned:
    """The ids of submissions that await review with no finished work in this database."""

    #: Submissions whose return we have not yet asked for.
    to_ask: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    #: Submissions that were finished, but whose answers are erased or lost.
    lost: list[str] = field(default_factory=list)


def unearned_submissions() -> Unearned:
    accounted = set(AccountedWork.objects.values_list("key", flat=True))
    submitted = Attempt.objects.filter(platform_status=Status.SUBMITTED, unplanned_pay=0)
    lost_and_asked = {
        stray.submission_id: (stray.has_completion_code, stray.is_asked_to_return)
        for stray in Stray.objects.filter(is_handed_in=True)
    }
    for attempt in submitted.exclude(outcome=Attempt.Outcome.FINISHED):
        key = reward_key(attempt.submission_id, attempt.participant.worker)
        lost_and_asked[attempt.submission_id] = key in accounted, attempt.is_asked_to_return
    unearned = Unearned()
    for submission, (is_lost, is_asked) in lost_and_asked.items():
        if is_lost:
            unearned.lost.append(submission)
        else:
            (unearned.asked if is_asked else unearned.to_ask).append(submission)
    return unearned


def paid_before_review() -> list[str]:
    """List the submissions that were paid as a bonus, and have since come up for review."""
    paid = Attempt.objects.filter(
        platform_status=Status.SUBMITTED, payments__kind=Payment.Kind.BONUS
    )
    return list(paid.values_list("submission_id", flat=True).distinct())


def returns_to_request(
    study: Published, submissions: Sequence[Submission], *, without_work: bool
) -> dict[str, str]:
    """Map each submission whose return we should ask for to the reason that we send.

    Those are of people who stopped but used no stop code and, with `without_work`, of people who
    handed in no finished work.
    """
    if not study.platform.pays_part:
        return {}
    reasons = dict.fromkeys(unearned_submissions().to_ask if without_work else [], NO_WORK)
    left_early = Attempt.objects.filter(platform_status=Status.SUBMITTED, items_done__gt=0)
    for attempt in left_early.exclude(outcome=Attempt.Outcome.FINISHED):
        is_whole = earned(attempt, study.terms) >= study.terms.reward
        if (attempt.outcome or without_work) and not is_whole:
            reasons[attempt.submission_id] = STOPPED_EARLY
    # Never ask someone who has the completion code: they may have finished, unknown to us.
    return {
        s.id: reasons[s.id]
        for s in submissions
        if s.id in reasons and not s.return_requested and not has_completion_code(study, s)
    }


def has_completion_code(study: Published, submission: Submission) -> bool:
    return submission.answers.get("code", "").strip().upper() == study.design.completion_code


def request_returns(study: Published, reasons: dict[str, str]) -> tuple[list[str], list[str]]:
    """Ask for each submission's return. Return the ids that were asked, and any problems."""
    asked, problems = [], []
    for submission, reason in reasons.items():
        try:
            study.platform.request_return(submission, study.rules.say(reason))
            asked.append(submission)
            for table in (Attempt, Stray):
                table.objects.filter(submission_id=submission).update(is_asked_to_return=True)
        except PlatformError as error:
            problems.append(f"Submission {submission}: {error}")
            if not isinstance(error, Refused):
                break
    return asked, problems
