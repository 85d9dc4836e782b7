"""The server's calls to the platform, kept from taking the threads of people who are at work."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils import timezone

from hits import PlatformError
from studyapp.design.published import Published
from studyapp.models import FrozenDesign
from studyapp.sittings import refusals
from studyapp.sittings.refusals import TurnedAway

logger = logging.getLogger(__name__)

#: Half of a server process's threads. An arrival that waits for its turn holds a thread too, so
#: this must keep up with a launch: 12 calls of 200 ms admit 60 people a second. PostgreSQL is
#: served by three processes, each of whose threads takes one of its 100 connections.
CALLS_AT_ONCE = 4 if settings.DATABASE_URL else 12
#: An arrival waits for its turn only while calls keep starting at least this often.
SECONDS_BETWEEN_CALLS = 0.5


class Gate:
    def __init__(self) -> None:
        self._turns, self._last_start = threading.Semaphore(CALLS_AT_ONCE), 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        patience = self._last_start + SECONDS_BETWEEN_CALLS - time.monotonic()
        if not self._turns.acquire(timeout=max(patience, 0)):
            raise TurnedAway(refusals.BUSY)
        self._last_start = time.monotonic()
        try:
            yield
        finally:
            self._turns.release()


GATE = Gate()


@contextmanager
def asking_the_platform(study: Published) -> Iterator[None]:
    """A failure is ours and not the participant's, so it is logged and kept for `status`."""
    try:
        with GATE.turn():
            yield
    except PlatformError as error:
        # The platform's words can name the person, and so stay out of the log.
        logger.error("An arrival could not be checked. `secondguess status` says why.")
        FrozenDesign.objects.update(arrival_fault=str(error), arrival_fault_at=timezone.now())
        raise TurnedAway(refusals.UNCONFIRMED) from error
    if study.design.arrival_fault_at:
        FrozenDesign.objects.update(arrival_fault="", arrival_fault_at=None)
