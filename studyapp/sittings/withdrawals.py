"""Telling a finisher who withdraws from the other people who return a submission.

On Prolific a participant withdraws by returning the submission, but the API does not say when or
why one was returned. Analysing someone who withdrew is the worse error, so a finisher's unasked
return is a withdrawal unless our pages had reason to promise them a bonus in place of the reward.
"""

from django.db import transaction

from hits import Status, Submission
from studyapp.design.published import Published
from studyapp.models import Attempt
from studyapp.money.owed import platform_deadline
from studyapp.sittings import leases
from studyapp.sittings.exclusion_rules import fill_unless_replaced

Return = Attempt.Return


def note_submission(study: Published, attempt: Attempt, submission: Submission) -> None:
    """Store what the platform shows now, and free the place of a finisher who has withdrawn."""
    returned = ""
    if submission.status == Status.RETURNED:
        returned = attempt.returned or how_returned(study, attempt, submission)
    if (returned, submission.return_requested) != (attempt.returned, attempt.is_asked_to_return):
        with transaction.atomic():
            same = Attempt.objects.filter(pk=attempt.pk)
            same.update(returned=returned, is_asked_to_return=submission.return_requested)
            if returned == Return.WITHDRAWAL and not attempt.withdrew:
                same.update(unplanned_pay=0)
                leases.reopen(attempt)
            elif not returned and attempt.finished and attempt.gave_up_pay:
                # The platform has undone the return, but someone else may have the place by now.
                has_filled = fill_unless_replaced(attempt, study.rules)
                same.update(unplanned_pay=0 if has_filled else study.terms.reward)
    leases.note_status(attempt, submission.status)


def how_returned(study: Published, attempt: Attempt, submission: Submission) -> Return:
    if submission.return_requested or attempt.is_asked_to_return:
        return Return.ON_REQUEST
    if not (attempt.finished and attempt.ended_at):
        return Return.BEFORE_FINISHING
    deadline = platform_deadline(study, attempt)
    if attempt.platform_status == Status.TIMED_OUT or (deadline and attempt.ended_at > deadline):
        return Return.AFTER_TIMING_OUT
    # An older version stored a return without its cause, and ended the lease on seeing it.
    if attempt.platform_status == Status.RETURNED and attempt.expires_at <= attempt.ended_at:
        return Return.BEFORE_FINISHING
    return Return.WITHDRAWAL
