"""Debts and payments in words."""

from collections import Counter, defaultdict

from studyapp.design.published import Published
from studyapp.models import Payment
from studyapp.money.owed import UNKNOWN_BONUS, Debts, Due
from studyapp.money.paying import paid_before_review, submitted_without_work
from studyapp.words import aligned, count, some

NAMES = {
    Payment.Kind.REWARD: ("reward", "rewards"),
    Payment.Kind.BONUS: ("bonus", "bonuses"),
    Payment.Kind.SHEET: ("sitting", "sittings"),
}


def summed(study: Published, dues: list[Due]) -> str:
    kinds = Counter(due.kind for due in dues)
    pay, fees = sum(due.amount for due in dues), sum(due.fee for due in dues)
    what = " and ".join(count(number, *NAMES[kind]) for kind, number in kinds.items())
    more = f" plus {study.money(fees)} in fees, {study.money(pay + fees)} in all" if fees else ""
    return f"{what}: {study.money(pay)}{more}"


def over_budget(study: Published, dues: list[Due]) -> list[str]:
    if not dues:
        return []
    budget = study.money(study.rules.pay.budget)
    return [f"[pay] budget of {budget} leaves unpaid {summed(study, dues)}. Raise it to pay them."]


def by_person(study: Published, dues: list[Due]) -> str:
    owed: Counter[str] = Counter()
    for due in dues:
        owed[due.attempt.participant.worker] += due.amount
    return aligned((f"  {worker}", study.money(cents)) for worker, cents in sorted(owed.items()))


def loose_ends(study: Published, debts: Debts) -> list[str]:
    """Where our record and the platform's disagree."""
    groups = defaultdict(list)
    for attempt, reason, cents in debts.waiting:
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
    if paid := paid_before_review():
        notes.append(
            f"{count(len(paid), 'submission')} paid as a bonus and now awaiting review "
            f"({some(paid)}): approval would pay twice, so ask for a return on the platform's site."
        )
    if strays := submitted_without_work():
        ask = " `secondguess pay --yes --request-returns` asks for their return."
        notes.append(
            f"{count(len(strays), 'submission')} with no finished work here ({some(strays)}): "
            "neither paid nor rejected, but the platform approves what nobody reviews."
            + (ask if study.platform.pays_part else "")
        )
    return notes
