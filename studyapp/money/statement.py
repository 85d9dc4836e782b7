"""Debts and payments in words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.utils import timezone

from studyapp.design.published import Published
from studyapp.models import Attempt, Payment
from studyapp.money import budget
from studyapp.money.owed import UNKNOWN_BONUS, Debts, Due
from studyapp.money.returns import paid_before_review, submitted_unfinished
from studyapp.words import aligned, count, some

NAMES: dict[str, tuple[str, str]] = {
    Payment.Kind.REWARD: ("reward", "rewards"),
    Payment.Kind.BONUS: ("bonus", "bonuses"),
    Payment.Kind.SHEET: ("sitting", "sittings"),
}


def summed(study: Published, dues: Sequence[Due | Payment]) -> str:
    kinds = Counter(due.kind for due in dues)
    pay, fees = sum(due.amount for due in dues), sum(due.fee for due in dues)
    what = " and ".join(count(number, *NAMES[kind]) for kind, number in kinds.items())
    more = f" plus {study.money(fees)} in fees, {study.money(pay + fees)} in all" if fees else ""
    return f"{what}: {study.money(pay)}{more}"


def over_budget(study: Published, dues: list[Due]) -> list[str]:
    if not dues:
        return []
    cap = study.money(study.rules.pay.budget)
    text = f"[pay] budget of {cap} leaves unpaid {summed(study, dues)}."
    if reserved := budget.reserved(study.terms):
        text += f" {study.money(reserved)} is kept for what the platform can still approve."
    return [f"{text} Raise the budget to pay them."]


def by_person(study: Published, dues: list[Due]) -> str:
    owed: Counter[str] = Counter()
    for due in dues:
        owed[due.attempt.participant.worker] += due.amount
    return aligned((f"  {worker}", study.money(cents)) for worker, cents in sorted(owed.items()))


def loose_ends(study: Published, debts: Debts) -> list[str]:
    """Where our record and the platform's disagree."""
    groups, (strays, lost) = defaultdict(list), submitted_unfinished()
    for attempt, reason, cents in debts.waiting:
        if attempt.submission_id not in lost:
            groups[reason].append((attempt.submission_id, cents))
    notes = [
        f"{count(len(rows), 'person', 'people')} owed {study.money(sum(c for _, c in rows))}: "
        f"{reason} ({some([submission for submission, _ in rows])})."
        for reason, rows in groups.items()
    ]
    if UNKNOWN_BONUS in groups:
        notes.append(
            "A bonus in doubt is never resent by itself. If the platform's site does not show it "
            "after an hour, run `secondguess pay --yes --resend-unknown`."
        )
    at_work = Attempt.objects.filter(outcome="", expires_at__gt=timezone.now(), items_done__gt=0)
    if not study.is_recruiting and study.platform.pays_part and (people := at_work.count()):
        notes.append(
            f"{count(people, 'person', 'people')} may still be at work. Their finished items come "
            "due when they finish or their lease ends."
        )
    if lost:
        notes.append(
            f"{count(len(lost), 'finished submission')} whose answers are erased or lost "
            f"({some(lost)}): review on the platform's site, or it approves them by itself."
        )
    if paid := paid_before_review():
        notes.append(
            f"{count(len(paid), 'submission')} paid as a bonus and now awaiting review "
            f"({some(paid)}): approval would pay twice, so ask for a return on the platform's site."
        )
    if strays:
        ask = " `secondguess pay --yes --request-returns` asks for their return."
        notes.append(
            f"{count(len(strays), 'submission')} with no finished work here ({some(strays)}): "
            "neither paid nor rejected, but the platform approves what nobody reviews."
            + (ask if study.platform.pays_part else "")
        )
    return notes
