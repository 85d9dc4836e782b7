"""Letting a simulated worker's time pass at once."""

from datetime import timedelta

from django.utils import timezone

from studyapp.models import Attempt


def set_clock(attempt: Attempt, seconds: float) -> None:
    """Move the start of the present screen to so many seconds ago, in the throwaway database.

    The server has no way to skip a wait, so there is none for a real participant to find.
    """
    started = timezone.now() - timedelta(seconds=seconds)
    Attempt.objects.filter(pk=attempt.pk).update(step_shown_at=started)
