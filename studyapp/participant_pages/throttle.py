"""The limit on arrivals from one address. Counts live in memory, for a minute."""

import time
from collections import Counter
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest

from studyapp.sittings import refusals
from studyapp.sittings.refusals import TurnedAway


@lru_cache(maxsize=1)
def arrivals_in(minute: int) -> Counter[str]:
    return Counter()


def count_arrival(request: HttpRequest, limit: int) -> None:
    address = request.META.get("REMOTE_ADDR", "")
    if settings.BEHIND_TLS:
        # Only the last entry is the proxy's own word; the client can write the others.
        address = request.headers.get("X-Forwarded-For", address).rpartition(",")[2].strip()
    arrivals = arrivals_in(int(time.time() // 60))
    arrivals[address] += 1
    if arrivals[address] > limit:
        raise TurnedAway(refusals.TOO_MANY)
