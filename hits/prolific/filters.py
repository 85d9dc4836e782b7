"""Filters as a researcher writes them, resolved against the ones that Prolific lists."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hits.platform import Refused

Filters = Mapping[str, Sequence[str] | Mapping[str, Any]]
BLOCKLIST = "previous_studies_blocklist"


def resolve(wanted: Filters, listed: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    # Prolific's own ids mix hyphens and underscores.
    known = {_plain(entry["filter_id"]): entry for entry in listed}
    resolved = []
    for name, choice in wanted.items():
        entry = known.get(_plain(name))
        if entry is None:
            ids = [entry["filter_id"] for entry in known.values()]
            raise Refused(f"Prolific has no filter {name!r}.{_nearest(name, ids)}")
        selection = _range if entry["type"] == "range" else _values
        resolved.append({"filter_id": entry["filter_id"], **selection(entry, choice)})
    return resolved


def without_people_of(
    studies: Sequence[str], resolved: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Add these studies to the blocklist, keeping any that the researcher has put on it."""
    own = [id_ for f in resolved if f["filter_id"] == BLOCKLIST for id_ in f["selected_values"]]
    if not studies:
        return resolved
    blocklist = {"filter_id": BLOCKLIST, "selected_values": list(dict.fromkeys([*own, *studies]))}
    return [*(each for each in resolved if each["filter_id"] != BLOCKLIST), blocklist]


def _range(entry: dict[str, Any], choice: Any) -> dict[str, Any]:
    given = choice.items() if isinstance(choice, Mapping) else ()
    bounds = {end: value for end, value in given if value is not None}
    if not bounds or bounds.keys() - {"lower", "upper"}:
        raise Refused(
            f"The filter {entry['filter_id']!r} takes a range: give lower, upper or both."
        )
    for end, value in bounds.items():
        if entry.get("data_type") == "integer" and isinstance(value, float) and value.is_integer():
            bounds[end] = int(value)
    return {"selected_range": bounds}


def _values(entry: dict[str, Any], choice: Any) -> dict[str, Any]:
    name, choices = entry["filter_id"], entry.get("choices") or {}
    if isinstance(choice, str | Mapping) or not choice:
        raise Refused(f"The filter {name!r} takes a list of one or more choices.")
    ids = {_plain(str(text)): id_ for id_, text in choices.items()}
    values = []
    for value in map(str, choice):
        if value not in choices and _plain(value) in ids:
            values.append(ids[_plain(value)])
        # Lists of participants, studies and groups take ids that Prolific need not list.
        elif value in choices or entry.get("data_type", "ChoiceID") != "ChoiceID":
            values.append(value)
        else:
            nearest = _nearest(value, map(str, choices.values()))
            raise Refused(f"The filter {name!r} has no choice {value!r}.{nearest}")
    return {"selected_values": values}


def _plain(text: str) -> str:
    return text.strip().casefold().replace("_", "-")


def _nearest(text: str, options: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(text, list(options), n=1, cutoff=0.4)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
