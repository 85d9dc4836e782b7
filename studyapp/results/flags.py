"""What the researcher should know of one attempt."""

from typing import NamedTuple

from django.utils import timezone

from studyapp.design.rules import Rules
from studyapp.models import Attempt
from studyapp.results.exclusions import UNFINISHED, reasons
from studyapp.sittings.attempts import has_unpaid_text
from studyapp.words import count

AT_WORK = "still at work"
UNPAID_TEXT = "last text unpaid, for lack of budget"


class Flag(NamedTuple):
    text: str
    #: Whether it keeps the attempt's answers out of the analysis.
    excludes: bool


def flags(attempt: Attempt, rules: Rules) -> list[Flag]:
    """List the exclusion rules that apply, then the counts above zero, then unpaid work."""
    counts = {
        ("failed attention check", ""): attempt.checks_failed,
        ("failed comprehension check", ""): attempt.comprehension_failed,
        ("copy", "copies"): attempt.copies,
        ("time away from the tab", "times away from the tab"): attempt.tab_leaves,
    }
    return [
        *(Flag(reason, True) for reason in reasons(attempt, rules) if reason != UNFINISHED),
        *(Flag(count(number, *names), False) for names, number in counts.items() if number),
        *([Flag(UNPAID_TEXT, False)] if has_unpaid_text(attempt) else []),
    ]


def state(attempt: Attempt) -> str:
    return attempt.outcome or (AT_WORK if attempt.expires_at > timezone.now() else "expired")


def why_unusable(attempt: Attempt, rules: Rules) -> str:
    """Give one cause, so that counts by cause add up, or "" if the answers are usable."""
    if attempt.finished:
        return " and ".join(reasons(attempt, rules))
    return AT_WORK if state(attempt) == AT_WORK else f"{UNFINISHED} ({state(attempt)})"
