"""One retry policy for both services, which never forgets that a try may have taken effect."""

import time
from collections.abc import Callable
from typing import TypeVar

from hits.platform import OutcomeUnknown, Refused, Unavailable

T = TypeVar("T")

#: Seconds between tries. MTurk's throttling has outlasted five.
PAUSES: tuple[float, ...] = (0.1, 0.2, 0.5, 1, 2, 4, 8)


def read(call: Callable[[], T], *, hurried: bool = False) -> T:
    """Retry a call that changes nothing that matters; `hurried` when a person is waiting."""
    pauses = iter(PAUSES[:1] if hurried else PAUSES)
    while True:
        try:
            return call()
        except (Unavailable, OutcomeUnknown) as error:
            if (pause := next(pauses, None)) is None:
                raise Unavailable(str(error)) from error
            time.sleep(pause)


def write(call: Callable[[], T], *, repeatable: bool) -> T:
    """Retry while nothing has happened; after an unknown outcome, only if `repeatable`."""
    pauses = iter(PAUSES)
    may_have_happened = False
    while True:
        try:
            return call()
        except (Unavailable, OutcomeUnknown, Refused) as error:
            may_have_happened |= isinstance(error, OutcomeUnknown)
            is_final = isinstance(error, Refused) or (may_have_happened and not repeatable)
            if not is_final and (pause := next(pauses, None)) is not None:
                time.sleep(pause)
            elif may_have_happened:
                raise OutcomeUnknown(str(error)) from error
            else:
                raise
