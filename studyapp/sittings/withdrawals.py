"""Telling a finisher who withdraws from the other people who return a submission.

On Prolific a participant withdraws by returning the submission, but the API does not say when or
why one was returned. Someone counts as withdrawn only if we can tell that they finished first.
"""

from django.db import transaction
from django.utils import timezone

from hits import Status, Submission
from studyapp.design.published import Published
from studyapp.models import Attempt
from studyapp.money.owed import platform_deadline
from studyapp.money.returns import has_completion_code
from studyapp.sittings import leases

Return = Attempt.Return


def note_submission(study: Published, attempt: Attempt, submission: Submission) -> None:
    """Store what the platform shows now, and free the place of a finisher who has withdrawn."""
    facts: dict[str, object] = {"is_asked_to_return": submission.return_requested}
    if submission.status == Status.RETURNED:
        facts["returned"] = attempt.returned or how_returned(study, attempt, submission)
    else:
        facts["returned"] = ""
        facts["status_after_finishing"] = submission.status if attempt.finished else ""
    gave_up_a_place = attempt.withdrew and attempt.finished and not attempt.unplanned_pay
    if any(getattr(attempt, name) != value for name, value in facts.items()):
        with transaction.atomic():
            same = Attempt.objects.filter(pk=attempt.pk)
            same.update(**facts)
            if facts["returned"] == Return.WITHDRAWAL:
                leases.reopen(attempt)
            elif gave_up_a_place and not leases.fill(attempt):
                # The platform has undone the return, but someone else has the place by now.
                same.update(unplanned_pay=study.terms.reward)
    leases.note_status(attempt, submission.status)


def how_returned(study: Published, attempt: Attempt, submission: Submission) -> Return:
    if submission.return_requested or attempt.is_asked_to_return:
        return Return.ON_REQUEST
    if not (attempt.finished and attempt.ended_at):
        return Return.BEFORE_FINISHING
    if Status.TIMED_OUT in (attempt.platform_status, attempt.status_after_finishing):
        return Return.AFTER_TIMING_OUT
    # Only a finisher is shown the completion code, and a returned submission cannot take it.
    if has_completion_code(study, submission) or attempt.status_after_finishing == Status.SUBMITTED:
        return Return.WITHDRAWAL
    deadline = platform_deadline(study, attempt)
    if deadline and attempt.ended_at > deadline:
        return Return.AFTER_TIMING_OUT
    may_have_timed_out = deadline and timezone.now() > deadline
    if attempt.status_after_finishing == Status.ACTIVE and not may_have_timed_out:
        return Return.WITHDRAWAL
    return Return.UNCLEAR
