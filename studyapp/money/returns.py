"""Submissions that await review without having earned the reward, and asking for their return."""

from collections.abc import Sequence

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


def submitted_unfinished() -> tuple[list[str], list[str]]:
    """The submissions that have no finished work, and those whose answers are erased or lost."""
    accounted = set(AccountedWork.objects.values_list("key", flat=True))
    submitted = Attempt.objects.filter(platform_status=Status.SUBMITTED, unplanned_pay=0)
    unfinished = submitted.exclude(outcome=Attempt.Outcome.FINISHED)
    is_lost = dict(
        Stray.objects.filter(is_handed_in=True).values_list("submission_id", "has_completion_code")
    )
    for ids in unfinished.values_list("submission_id", "participant__worker"):
        is_lost[ids[0]] = reward_key(*ids) in accounted
    return [s for s in is_lost if not is_lost[s]], [s for s in is_lost if is_lost[s]]


def paid_before_review() -> list[str]:
    """Submissions that were paid as a bonus once timed out or returned, and then handed in."""
    paid = Attempt.objects.filter(
        platform_status=Status.SUBMITTED, payments__kind=Payment.Kind.BONUS
    )
    return list(paid.values_list("submission_id", flat=True).distinct())


def returns_to_request(
    study: Published, submissions: Sequence[Submission], *, without_work: bool
) -> dict[str, str]:
    """Of those who stopped but used no stop code, and optionally of those who did no work."""
    if not study.platform.pays_part:
        return {}
    reasons = dict.fromkeys(submitted_unfinished()[0] if without_work else [], NO_WORK)
    left_early = Attempt.objects.filter(platform_status=Status.SUBMITTED, items_done__gt=0)
    for attempt in left_early.exclude(outcome=Attempt.Outcome.FINISHED):
        is_whole = earned(attempt, study.terms) >= study.terms.reward
        if (attempt.outcome or without_work) and not is_whole:
            reasons[attempt.submission_id] = STOPPED_EARLY
    # Whoever has the completion code may have finished, whatever this database says.
    return {
        s.id: reasons[s.id]
        for s in submissions
        if s.id in reasons and not s.return_requested and not has_completion_code(study, s)
    }


def has_completion_code(study: Published, submission: Submission) -> bool:
    return submission.answers.get("code", "").strip().upper() == study.design.completion_code


def request_returns(study: Published, reasons: dict[str, str]) -> tuple[list[str], list[str]]:
    """Return the submissions asked for, and the problems."""
    asked, problems = [], []
    for submission, reason in reasons.items():
        try:
            study.platform.request_return(submission, study.rules.say(reason))
            asked.append(submission)
        except PlatformError as error:
            problems.append(f"Submission {submission}: {error}")
            if not isinstance(error, Refused):
                break
    return asked, problems
