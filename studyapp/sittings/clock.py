"""A screen's `wait` and `time_limit`, which run by the server's clock from its first sending."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from protocols import Screen
from studyapp.design.published import Published
from studyapp.models import Attempt
from studyapp.sittings import attempts, leases
from studyapp.sittings.steps import Step, current_step
from studyapp.storage.database import writing

#: How long after its limit a form still counts, since one that is sent in time must travel.
GRACE_SECONDS = 5


@dataclass(frozen=True)
class Clock:
    screen: Screen
    #: Seconds since the screen was first sent.
    elapsed: float = 0

    @property
    def wait_left(self) -> float:
        return max((self.screen.wait or 0) - self.elapsed, 0)

    @property
    def limit_left(self) -> float:
        return max((self.screen.time_limit or math.inf) - self.elapsed, 0)

    @property
    def is_up(self) -> bool:
        return not self.limit_left

    @property
    def is_late(self) -> bool:
        return self.elapsed > (self.screen.time_limit or math.inf) + GRACE_SECONDS


def clock_at(attempt: Attempt, step: Step) -> Clock:
    """Read the clock of the attempt's present step."""
    if not attempt.is_clock_running:
        return Clock(step.screen)
    # The difference is negative if the server's clock was set back.
    return Clock(step.screen, max((timezone.now() - attempt.step_shown_at).total_seconds(), 0))


def start_clock(study: Published, attempt: Attempt) -> Attempt:
    """Start the clock of a timed screen that is about to be sent, unless it is running."""

    def seconds_to_start(attempt: Attempt) -> int:
        if attempt.ended_at or attempt.is_clock_running:
            return 0
        screen = current_step(study.protocol, attempt).screen
        return max(screen.wait or 0, screen.time_limit or 0)

    if not seconds_to_start(attempt):
        return attempt
    with writing():
        attempt = attempts.locked(attempt)
        if seconds := seconds_to_start(attempt):
            attempt.is_clock_running, attempt.step_shown_at = True, (now := timezone.now())
            # Nobody loses their place in the time that the screen itself takes.
            until = now + timedelta(seconds=seconds) + study.terms.lease / 2
            if now < attempt.expires_at < until and leases.extend(attempt, until):
                attempt.expires_at = until
            attempts.save_progress(attempt)
    return attempt
