from typing import Any


def first_change(before: dict[str, Any], now: dict[str, Any]) -> str | None:
    """Describe the first key whose value differs between two sets of settings, or return None."""
    for key in before | now:
        if before.get(key) != now.get(key):
            was, new = (repr(each[key]) if key in each else "absent" for each in (before, now))
            return f"{key} was {was} and is now {new}"
    return None
