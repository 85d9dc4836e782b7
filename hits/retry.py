"""One retry policy for both services, which never forgets that a try may have taken effect."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from hits.platform import OutcomeUnknown, Refused, Unavailable

T = TypeVar("T")
logger = logging.getLogger("hits")

#: Seconds between tries. MTurk's throttling has outlasted five.
PAUSES: tuple[float, ...] = (0.1, 0.2, 0.5, 1, 2, 4, 8)
#: Seconds that one try waits for its reply.
TIMEOUT: float = 10


class Patience:
    """Many quick failures get every try; a service that hangs gets only two."""

    def __init__(self, pauses: Sequence[float]) -> None:
        self._pauses, self._began = iter(pauses), time.monotonic()

    def waits(self, error: Exception) -> bool:
        """Pause before another try, or return False to give up."""
        pause, waited = next(self._pauses, None), time.monotonic() - self._began
        if pause is None or waited >= 2 * TIMEOUT:
            return False
        if waited + pause >= 3:
            logger.warning("%s Trying again.", error)
        time.sleep(pause)
        return True


def read(call: Callable[[], T], *, hurried: bool = False) -> T:
    """Retry a call that changes nothing that matters; `hurried` when a person is waiting."""
    patience = Patience(PAUSES[:1] if hurried else PAUSES)
    while True:
        try:
            return call()
        except (Unavailable, OutcomeUnknown) as error:
            if not patience.waits(error):
                raise Unavailable(str(error)) from error


def write(call: Callable[[], T], *, repeatable: bool) -> T:
    """Retry while nothing has happened; after an unknown outcome, only if `repeatable`."""
    patience = Patience(PAUSES)
    may_have_happened = False
    while True:
        try:
            return call()
        except (Unavailable, OutcomeUnknown, Refused) as error:
            may_have_happened |= isinstance(error, OutcomeUnknown)
            is_final = isinstance(error, Refused) or (may_have_happened and not repeatable)
            if not is_final and patience.waits(error):
                continue
            if may_have_happened:
                raise OutcomeUnknown(str(error)) from error
            raise
