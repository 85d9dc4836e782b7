"""Why a sitting's answers stay out of the analysis. No rule looks at an outcome."""

from django.db.models import Q

from studyapp.design.rules import Rules
from studyapp.models import Attempt
from studyapp.sittings.exclusion_rules import broken_rules, is_to_be_replaced, may_break_a_rule
from studyapp.words import count

#: The reasons of an attempt that fills no sitting.
UNFINISHED, PLACE_FILLED, WITHDRAWN = "unfinished sitting", "place already filled", "withdrawn"


def reasons(attempt: Attempt, rules: Rules) -> list[str]:
    has_no_place = attempt.finished and attempt.unplanned_pay > 0 and not attempt.withdrew
    applies = {
        UNFINISHED: not attempt.finished,
        PLACE_FILLED: has_no_place and not is_to_be_replaced(attempt, rules),
        WITHDRAWN: attempt.withdrew,
    }
    return broken_rules(attempt, rules) + [reason for reason in applies if applies[reason]]


def excluded_attempts(rules: Rules) -> list[Attempt]:
    """List the attempts that have any of the `reasons`, without loading the many plain ones."""
    has_no_place = ~Q(outcome=Attempt.Outcome.FINISHED) | Q(unplanned_pay__gt=0) | ~Q(returned="")
    doubtful = Attempt.objects.filter(has_no_place | may_break_a_rule(rules))
    return [attempt for attempt in doubtful if reasons(attempt, rules)]


def rule_sentences(rules: Rules) -> list[str]:
    limits, checks = rules.exclusions, rules.design.attention_checks
    sentences = ["A sitting was left out if unfinished, or finished after its place was filled."]
    if rules.recruit.platform == "prolific":
        sentences.append(
            "A sitting was left out if the person withdrew, by returning it on Prolific unasked."
        )
    if any(question.correct for question in rules.protocol().questions.values()):
        sentences.append(
            f"A sitting was left out if it failed {limits.failed_checks} or more checks of "
            "attention or comprehension. A comprehension check allowed two tries."
        )
    elif checks:
        sentences.append(
            f"A sitting was left out if it failed {limits.failed_checks} or more of its "
            f"{count(checks, 'attention check')}."
        )
    if limits.min_seconds_per_item:
        sentences.append(
            "A sitting was left out if its median item took under "
            f"{limits.min_seconds_per_item:g} seconds."
        )
    for act, limit in (("copied text", limits.copies), ("left the tab", limits.tab_leaves)):
        if limit:
            sentences.append(f"A sitting was left out if the person {act} {limit} or more times.")
    if limits.replace:
        sentences.append(
            "The place of a sitting that was left out was offered again, as far as the budget "
            "allowed."
        )
    return sentences
