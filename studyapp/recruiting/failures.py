"""Keeping a failed command's message for `status`, since `sync` and `pay` may run unwatched."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from hits import PlatformError
from studyapp.errors import StudyError
from studyapp.models import Failure
from studyapp.recruiting.postings import time_since

Work = Failure.Work
#: What failed, and the command that tries it again.
WORDS: dict[str, tuple[str, str]] = {
    Work.READING: ("Reading the platform", "`secondguess sync`"),
    Work.CHANGING: ("Opening, pausing or stopping the study on the platform", "that command again"),
    Work.PAYING: ("Paying", "`secondguess pay --yes`"),
}


def note_failure(work: Work, message: str) -> None:
    facts = {"message": message, "failed_at": timezone.now()}
    Failure.objects.update_or_create(work=work, defaults=facts)


def clear_failure(work: Work) -> None:
    Failure.objects.filter(work=work).delete()


@contextmanager
def remembering_failure(work: Work) -> Iterator[None]:
    """Store the error that ends this block, or else clear the one stored before."""
    try:
        yield
    except (PlatformError, StudyError) as error:
        note_failure(work, str(error))
        raise
    clear_failure(work)


def failure_notes() -> list[str]:
    notes = []
    for failure in Failure.objects.order_by("failed_at"):
        what, command = WORDS[failure.work]
        notes.append(
            f"{what} failed {time_since(failure.failed_at)} ago: {failure.message.rstrip('.')}. "
            f"Once that is mended, run {command}."
        )
    return notes
