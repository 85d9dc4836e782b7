"""Describing debts and payments in the words that the commands print."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.utils import timezone

from studyapp.design.published import Published
from studyapp.models import Attempt, Payment
from studyapp.money.forecast import Forecast
from studyapp.money.owed import PENDING, Debts, Due
from studyapp.money.returns import paid_before_review, unearned_submissions
from studyapp.words import aligned, count, some

NAMES: dict[str, tuple[str, str]] = {
    Payment.Kind.REWARD: ("reward", "rewards"),
    Payment.Kind.BONUS: ("bonus", "bonuses"),
    Payment.Kind.SHEET: ("sitting", "sittings"),
}
IN_DOUBT = {
    Payment.Kind.REWARD: f"which is {PENDING}.",
    Payment.Kind.BONUS: "which the platform does not show yet. A bonus in doubt is never resent "
    "by itself. If the platform's site does not show it after an hour, run "
    "`secondguess pay --yes --resend-unknown`.",
}


def summed(study: Published, dues: Sequence[Due | Payment]) -> str:
    kinds = Counter(due.kind for due in dues)
    pay, fees = sum(due.amount for due in dues), sum(due.fee for due in dues)
    what = " and ".join(count(number, *NAMES[kind]) for kind, number in kinds.items())
    more = f" plus {study.money(fees)} in fees, {study.money(pay + fees)} in all" if fees else ""
    return f"{what}: {study.money(pay)}{more}"


def outlook(study: Published, figures: Forecast) -> str:
    spent, most, cap = map(study.money, (figures.spent, figures.at_most, figures.budget))
    text = f"With fees, the study has spent {spent} and costs up to {most}, of a budget of {cap}."
    if figures.on_pilots:
        text += f" Both include {study.money(figures.on_pilots)} for piloting."
    return text


def over_budget(study: Published, figures: Forecast) -> list[str]:
    """Say which debts the budget holds back, and each way to pay them."""
    if not (unpaid := figures.debts.due[len(figures.payable) :]):
        return []
    text = f"[pay] budget of {study.money(figures.budget)} leaves unpaid {summed(study, unpaid)}."
    if held_back := figures.kept_for_approvals:
        text += f" {study.money(held_back)} is kept for what the platform can still approve."
    to_raise = f"raise [pay] budget to {study.money(figures.to_pay_debts)}"
    if figures.to_pay_debts - figures.kept_for_unused_places > figures.budget:
        return [f"{text} To pay them, {to_raise}."]
    close = "close --pause" if figures.unfilled else "close"
    return [
        f"{text} To pay them, withdraw the unused places with `secondguess {close}`, or {to_raise}."
    ]


def by_person(study: Published, dues: list[Due]) -> str:
    owed: Counter[str] = Counter()
    for due in dues:
        owed[due.attempt.participant.worker] += due.amount
    return aligned((f"  {worker}", study.money(cents)) for worker, cents in sorted(owed.items()))


def withdrawals(study: Published) -> list[str]:
    """Name the finishers who withdrew, with the commands that erase and pay each."""
    attempts = Attempt.objects.filter(returned=Attempt.Return.WITHDRAWAL).order_by("pk")
    if not (names := list(attempts.values_list("participant__pseudonym", flat=True))):
        return []
    commands = some([f"`secondguess forget {name}`" for name in names])
    unpaid = list(attempts.filter(unplanned_pay=0).values_list("participant__pseudonym", flat=True))
    how_to_pay = (
        f" If you choose to pay {some(unpaid)}, run `secondguess pay --yes --withdrawn ID` before "
        "erasing them."
    )
    return [
        f"{count(len(names), 'finisher')} withdrew, by returning the submission on "
        f"{study.platform.title} unasked. They are not analysed, and hold no place."
        f"{how_to_pay if unpaid else ''} To erase their answers: {commands}."
    ]


def unconfirmed_payments(study: Published) -> list[str]:
    notes = []
    lines = Payment.objects.filter(state=Payment.State.UNKNOWN).order_by("pk")
    for kind, advice in IN_DOUBT.items():
        if sent := list(lines.filter(kind=kind).select_related("attempt")):
            ids = [line.attempt.submission_id if line.attempt else "erased" for line in sent]
            notes.append(f"Counted as spent: {summed(study, sent)} ({some(ids)}), {advice}")
    return notes


def loose_ends(study: Published, debts: Debts) -> list[str]:
    """Say what is still unsettled between our record and the platform's."""
    groups, unearned = defaultdict(list), unearned_submissions()
    for attempt, reason, cents in debts.waiting:
        if attempt.submission_id not in unearned.lost:
            groups[reason].append((attempt.submission_id, cents))
    notes = unconfirmed_payments(study) + [
        f"{count(len(rows), 'person', 'people')} owed {study.money(sum(c for _, c in rows))}: "
        f"{reason} ({some([submission for submission, _ in rows])})."
        for reason, rows in groups.items()
    ]
    at_work = Attempt.objects.filter(outcome="", expires_at__gt=timezone.now(), items_done__gt=0)
    if not study.is_recruiting and study.platform.pays_part and (people := at_work.count()):
        notes.append(
            f"{count(people, 'person', 'people')} may still be at work. Their finished items come "
            "due when they finish or their lease ends."
        )
    if lost := unearned.lost:
        notes.append(
            f"{count(len(lost), 'finished submission')} whose answers are erased or lost "
            f"({some(lost)}): review on the platform's site, or it approves them by itself."
        )
    if paid := paid_before_review():
        notes.append(
            f"{count(len(paid), 'submission')} paid as a bonus and now awaiting review "
            f"({some(paid)}): approval would pay twice, so ask for a return on the platform's site."
        )
    if strays := unearned.to_ask:
        ask = " `secondguess pay --yes --request-returns` asks for their return."
        notes.append(
            f"{count(len(strays), 'submission')} with no finished work here ({some(strays)}): "
            "neither paid nor rejected, but the platform approves what nobody reviews."
            + (ask if study.platform.pays_part else "")
        )
    if asked := unearned.asked:
        notes.append(
            f"{count(len(asked), 'submission')} with no finished work here, whose return has been "
            f"asked for ({some(asked)}): the platform approves any that is neither returned nor "
            "reviewed on its site."
        )
    return notes
