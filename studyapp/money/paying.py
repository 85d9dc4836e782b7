"""Moving money: each payment is in the ledger before its call, and within the budget."""

from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone
from tqdm import tqdm

from hits import Bonus, Cost, OutcomeUnknown, Pending, Refused, Status, Unavailable
from studyapp.design.published import Published
from studyapp.models import Payment
from studyapp.money import budget, ledger
from studyapp.money.owed import Due, debts, takes_a_bonus

#: Prolific pays a bonus "within minutes", so one that has not shown by now was never sent.
BONUS_SHOWS_WITHIN = timedelta(hours=1)


@dataclass
class Outcome:
    #: The ledger's new lines, with the fees that the platform charged.
    paid: list[Payment] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def check_bonuses(study: Published, *, resend_unknown: bool = False) -> dict[int, str]:
    """Record the bonuses that the platform has already paid to each person who is due one.

    Call `fetch` first. The result maps each attempt that the platform would not look up to the
    error. Those attempts' bonuses must not be sent.
    """
    if resend_unknown:
        long_ago = timezone.now() - BONUS_SHOWS_WITHIN
        old = ledger.unknown_bonuses().filter(recorded_at__lt=long_ago)
        old.exclude(attempt=None).delete()
    unchecked, terms = {}, study.terms
    bonuses = [due for due in debts(study).due if takes_a_bonus(due.attempt, terms)]
    for due in tqdm(bonuses, desc="Checking", unit="bonus", disable=None, leave=False):
        try:
            ledger.reconcile_bonuses(study, due.attempt)
        except Refused as error:
            unchecked[due.attempt.pk] = f"Submission {due.attempt.submission_id}: {error}"
    ledger.keep_paid_bonuses(study)
    return unchecked


def pay_on_platform(study: Published, dues: list[Due]) -> Outcome:
    """Pay each due, and return the payments and problems. Stop if the platform stops answering."""
    outcome, terms, last_was_unanswered = Outcome(), study.terms, False
    room = study.rules.pay.budget - budget.used(terms) - budget.reserved(terms)
    for due in tqdm(dues, desc="Paying", unit="payment", disable=None, leave=False):
        is_bonus = due.kind == Payment.Kind.BONUS
        # A bonus waits if the approval just before it failed, or is still being processed.
        if is_bonus and not takes_a_bonus(due.attempt, terms):
            continue
        line = new_line(due)
        try:
            if is_bonus:
                send_bonus(study, due, line, room)
            else:
                approve(study, due, line)
        except (Refused, Unavailable, OutcomeUnknown) as error:
            is_unanswered = isinstance(error, OutcomeUnknown)
            if line.pk and not is_unanswered:
                line.delete()
            outcome.problems.append(f"Submission {due.attempt.submission_id}: {error}")
            if isinstance(error, Unavailable) or (is_unanswered and last_was_unanswered):
                outcome.problems.append(
                    "The platform is not answering, so the rest were not tried."
                )
                break
            last_was_unanswered = is_unanswered
        else:
            last_was_unanswered = False
        if line.state == Payment.State.PAID:
            outcome.paid.append(line)
        if is_bonus and line.pk:
            room -= line.amount + line.fee
    ledger.keep_paid_bonuses(study)
    return outcome


def new_line(due: Due) -> Payment:
    attempt = due.attempt
    key = (
        ledger.reward_key(attempt.submission_id, attempt.participant.worker)
        if due.kind == Payment.Kind.REWARD
        else ledger.bonus_key(attempt, due.after)
    )
    return Payment(
        key=key,
        attempt=attempt,
        kind=due.kind,
        amount=due.amount,
        fee=due.fee,
        state=Payment.State.UNKNOWN,
    )


def approve(study: Published, due: Due, line: Payment) -> None:
    line.save()
    try:
        study.platform.approve(due.attempt.submission_id)
    except Pending:
        due.attempt.platform_status = Status.PENDING
    else:
        due.attempt.platform_status, line.state = Status.APPROVED, Payment.State.PAID
        line.save(update_fields=["state"])
    due.attempt.save(update_fields=["platform_status"])


def send_bonus(study: Published, due: Due, line: Payment, room: int) -> None:
    def write_line(cost: Cost) -> None:
        if (quote := study.terms.quote) and cost.fees != due.fee:
            study.set_quote(quote.with_bonus_fees([(due.amount, cost.fees)]))
        if cost.total > room:
            raise Refused(
                f"its bonus costs {study.money(cost.total)} with fees, which would pass [pay] "
                "budget. Raise that to pay it."
            )
        line.fee = cost.fees
        line.save()

    attempt = due.attempt
    reason = study.rules.say("Thank you for your work on “{title}”.", title=study.offer.title)
    ids = attempt.posting_id, attempt.submission_id, attempt.participant.worker
    study.platform.send_bonus(Bonus(line.key, *ids, due.amount, reason), write_line)
    line.state = Payment.State.PAID
    line.save(update_fields=["state"])
