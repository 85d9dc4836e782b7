"""How a design departs from its preregistration, a clause for each change."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from protocols.analysis_plan import Analysis, Primary
from studyapp.design.comparison_wording import in_words
from studyapp.design.draft import Draft
from studyapp.design.registration import ANALYSIS_KEYS, Design, binding, read_registrations


def changes_since_preregistration(folder: Path, draft: Draft) -> list[str]:
    versions = read_registrations(folder)
    return departures(binding(versions).design, Design.drafted(draft)) if versions else []


def departures(planned: Design, now: Design) -> list[str]:
    changes = design_changes(planned, now)
    if planned.bonus is not None and planned.bonus != now.bonus:
        changes.append(change("[pay] bonus", planned.bonus, now.bonus))
    if (planned.hypothesis or "").split() != (now.hypothesis or "").split():
        changes.insert(0, change("the hypothesis", planned.hypothesis, now.hypothesis))
    return changes


def design_changes(planned: Design, now: Design) -> list[str]:
    """List the changes that the design's hash covers."""
    before, after = planned.values, now.values
    changes = list(analysis_changes(planned.analysis, now.analysis))
    changes += [
        change(key, before.get(key), after.get(key))
        for key in before | after
        if before.get(key) != after.get(key) and key not in ANALYSIS_KEYS
    ]
    if planned.items_hash != now.items_hash:
        changes.append("the items differ in their texts, predictions or highlighted words")
    return changes


def analysis_changes(planned: Analysis, now: Analysis) -> Iterator[str]:
    def worded(entry: Primary | None, other: Primary | None) -> str:
        if entry is None:
            return "not declared"
        has_moved = other and other.phase != entry.phase
        return in_words(entry) + (f", in phase “{entry.phase}”" if has_moved else "")

    def listed(entries: tuple[Primary, ...] | None) -> str:
        if entries is None:
            return "not declared"
        return f"({'; '.join(map(in_words, entries))})" if entries else "none"

    if planned.primary != now.primary:
        was, is_now = worded(planned.primary, now.primary), worded(now.primary, planned.primary)
        yield f"the primary comparison was {was}, and is now {is_now}"
    if planned.secondary != now.secondary:
        was, is_now = listed(planned.secondary), listed(now.secondary)
        yield f"the secondary comparisons were {was}, and are now {is_now}"
    before, after = (
        plan.model_dump(mode="json", exclude={"primary", "secondary"}) for plan in (planned, now)
    )
    for key in (key for key in before if before[key] != after[key]):
        yield change(f"[analysis] {key}", before[key], after[key])


def change(name: str, before: Any, after: Any) -> str:
    """Say what a setting was and is. Of a table or a list of tables, say only what differs."""
    if not any(map(entries_of, (before, after))):
        return f"{name} was {shown(before)} and is now {shown(after)}"
    return f"in {name}, {', and '.join(inner_changes('', before, after)) or 'the order differs'}"


def inner_changes(name: str, before: Any, after: Any) -> Iterator[str]:
    old, new = entries_of(before), entries_of(after)
    if before != after and not (old or new):
        yield f"{name} was {shown(before)} and is now {shown(after)}"
    for key in old | new:
        inner = f"{key} of {name}" if name else key
        if (key in old) != (key in new) and entries_of(old.get(key) or new.get(key)):
            yield f"{inner} is {'gone' if key in old else 'new'}"
        else:
            yield from inner_changes(inner, old.get(key), new.get(key))


def entries_of(value: Any) -> dict[str, Any]:
    """Name the entries of a table, of one that is stored as pairs, or of a list of tables."""
    if isinstance(value, dict):
        return {f"“{key}”": entry for key, entry in value.items()}
    if isinstance(value, list) and all(isinstance(e, list) and len(e) == 2 for e in value):
        return entries_of(dict(value))
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        return {f"number {place}": entry for place, entry in enumerate(value, start=1)}
    return {}


def shown(value: Any) -> str:
    if value is None:
        return "unset"
    if isinstance(value, list | dict):
        return " / ".join(map(shown, value)) or "empty"
    return f"“{value}”" if isinstance(value, str) else str(value).lower()
