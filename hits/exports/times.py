"""Times as the platforms write them, and as spreadsheets write them again."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo

from dateutil import parser

ZONE_HOURS = {
    "PST": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "CST": -6,
    "CDT": -5,
    "EST": -5,
    "EDT": -4,
}
NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")
NO_DATE = datetime(1, 1, 1)  # noqa: DTZ001


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a file's dates like 04/05/2024 start with the day; None if nothing settles it."""
    verdicts = set()
    for found in filter(None, map(NUMERIC_DATE.match, texts)):
        if int(found[1]) > 12 or found[2] == ".":
            verdicts.add(True)
        if int(found[3]) > 12:
            verdicts.add(False)
    return verdicts.pop() if len(verdicts) == 1 else None


def read_time(text: str, zone: tzinfo | None, day_first: bool | None) -> datetime:
    numeric = NUMERIC_DATE.match(text)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[3]):
        raise ValueError(f"{text!r} could start with the day or the month. Write it year first.")
    try:
        time = parser.parse(
            text.upper(), default=NO_DATE, dayfirst=bool(numeric and day_first), tzinfos=_offset
        )
    except (ValueError, OverflowError):
        time = NO_DATE
    if time.year < 2000:
        raise ValueError(f"{text!r} is not a date and time. Write it like 2024-04-26 07:47:40 UTC.")
    if time.tzinfo is None and zone is None:
        raise ValueError(f"{text!r} names no time zone. Add one, such as PST, or drop the column.")
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name is None or seconds is not None:
        return seconds
    if name not in ZONE_HOURS:
        raise ValueError(name)
    return ZONE_HOURS[name] * 3600
