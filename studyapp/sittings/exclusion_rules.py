"""Which rules of [exclusions] an attempt breaks, and whether that leaves its place to another."""

from django.db.models import Q

from studyapp.design.rules import Rules
from studyapp.models import Attempt
from studyapp.sittings import leases


def broken_rules(attempt: Attempt, rules: Rules) -> list[str]:
    limits, seconds = rules.exclusions, attempt.seconds_per_item
    too_many = attempt.checks_failed + attempt.comprehension_failed >= limits.failed_checks
    applies = {
        "attention check": too_many and attempt.checks_failed > 0,
        "comprehension check": too_many and attempt.comprehension_failed > 0,
        "too fast": seconds is not None and seconds < limits.min_seconds_per_item,
        "copied text": reaches(attempt.copies, limits.copies),
        "left the tab": reaches(attempt.tab_leaves, limits.tab_leaves),
    }
    return [rule for rule in applies if applies[rule]]


def may_break_a_rule(rules: Rules) -> Q:
    """Match at least every attempt for which `broken_rules` finds something."""
    limits = rules.exclusions
    counts = {"copies__gte": limits.copies, "tab_leaves__gte": limits.tab_leaves}
    return Q(
        checks_failed__gt=0,
        comprehension_failed__gt=0,
        seconds_per_item__lt=limits.min_seconds_per_item,
        **{name: limit for name, limit in counts.items() if limit is not None},
        _connector=Q.OR,
    )


def reaches(number: int | None, limit: int | None) -> bool:
    return limit is not None and (number or 0) >= limit


def is_to_be_replaced(attempt: Attempt, rules: Rules) -> bool:
    return bool(rules.exclusions.replace and attempt.finished and broken_rules(attempt, rules))


def fill_unless_replaced(attempt: Attempt, rules: Rules) -> bool:
    """Count a finished attempt in a place, or reopen its own. Return whether it filled one."""
    if is_to_be_replaced(attempt, rules):
        leases.reopen(attempt)
        return False
    return leases.fill(attempt)
