"""Moving money: each payment is in the ledger before its call, and within the budget."""

from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone
from tqdm import tqdm

from hits import Bonus, OutcomeUnknown, Refused, Status, Unavailable
from studyapp.design.published import Published
from studyapp.models import Attempt, Payment, Stray
from studyapp.money import budget, ledger
from studyapp.money.owed import SETTLED, Debts, Due, debts
from studyapp.recruiting.sync import fetch

#: Prolific pays a bonus "within minutes", so one that has not shown by now was never sent.
BONUS_SHOWS_WITHIN = timedelta(hours=1)
STOPPED_EARLY = "You stopped early. Once you return this, we pay what you earned as a bonus."
NO_WORK = "We have no finished work for this submission. Please return it, or message us."


@dataclass
class Outcome:
    paid: list[Due] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def current_debts(study: Published, *, resend_unknown: bool = False) -> Debts:
    """What is owed, by the platform's word on every submission and every bonus about to be sent."""
    fetch(study)
    if resend_unknown:
        long_ago = timezone.now() - BONUS_SHOWS_WITHIN
        old = ledger.unknown_bonuses().filter(recorded_at__lt=long_ago)
        old.exclude(attempt=None).delete()
    unchecked = {}
    for due in debts(study.terms).due:
        if due.kind == Payment.Kind.BONUS and due.attempt.platform_status in SETTLED:
            try:
                ledger.reconcile_bonuses(study, due.attempt)
            except Refused as error:
                unchecked[due.attempt.pk] = f"Submission {due.attempt.submission_id}: {error}"
    owed = debts(study.terms)
    checked = [due for due in owed.due if due.attempt.pk not in unchecked]
    return Debts(checked, owed.waiting, list(unchecked.values()))


def within_budget(study: Published, dues: list[Due]) -> list[Due]:
    left = study.rules.pay.budget - budget.spent()
    to_come = budget.rewards_to_come(study.terms)
    for place, due in enumerate(dues):
        left -= due.amount + due.fee
        if due.kind == Payment.Kind.REWARD:
            to_come -= due.amount + due.fee
        if left < (to_come if due.kind == Payment.Kind.BONUS else 0):
            return dues[:place]
    return dues


def pay_on_platform(study: Published, dues: list[Due]) -> Outcome:
    outcome = Outcome()
    for due in tqdm(dues, desc="Paying", unit="payment", disable=None, leave=False):
        # Its reward was not approved a moment ago.
        if due.kind == Payment.Kind.BONUS and due.attempt.platform_status not in SETTLED:
            continue
        try:
            send(study, due)
            outcome.paid.append(due)
        except (Refused, OutcomeUnknown) as error:
            outcome.problems.append(f"Submission {due.attempt.submission_id}: {error}")
        except Unavailable as error:
            outcome.problems.append(str(error))
            break
    return outcome


def send(study: Published, due: Due) -> None:
    attempt, is_reward = due.attempt, due.kind == Payment.Kind.REWARD
    submission, worker = attempt.submission_id, attempt.participant.worker
    line = Payment.objects.create(
        key=ledger.reward_key(submission, worker)
        if is_reward
        else ledger.bonus_key(attempt, due.after),
        attempt=attempt,
        kind=due.kind,
        amount=due.amount,
        fee=due.fee,
        state=Payment.State.UNKNOWN,
    )
    try:
        if is_reward:
            study.platform.approve(submission)
            attempt.platform_status = Status.APPROVED
            attempt.save(update_fields=["platform_status"])
        else:
            reason = f"Thank you for your work on “{study.rules.study.title}”."
            bonus = Bonus(line.key, attempt.posting_id, submission, worker, due.amount, reason)
            study.platform.send_bonus(bonus)
    except (Refused, Unavailable):
        line.delete()
        raise
    line.state = Payment.State.PAID
    line.save(update_fields=["state"])


def submitted_without_work() -> list[str]:
    unfinished = Attempt.objects.filter(platform_status=Status.SUBMITTED, outcome="")
    quit_at_once = Attempt.objects.filter(
        platform_status=Status.SUBMITTED, outcome=Attempt.Outcome.STOPPED, unplanned_pay=0
    )
    return [
        *(unfinished | quit_at_once).values_list("submission_id", flat=True),
        *Stray.objects.values_list("submission_id", flat=True),
    ]


def paid_before_review() -> list[str]:
    """Submissions that were paid as a bonus once timed out or returned, and then handed in."""
    paid = Attempt.objects.filter(
        platform_status=Status.SUBMITTED, payments__kind=Payment.Kind.BONUS
    )
    return list(paid.values_list("submission_id", flat=True).distinct())


def ask_for_returns(study: Published, *, without_work: bool) -> list[str]:
    """Of those who stopped but used no stop code, and optionally of those who did no work."""
    stopped = Attempt.objects.filter(
        platform_status=Status.SUBMITTED, outcome=Attempt.Outcome.STOPPED
    ).values_list("submission_id", flat=True)
    asks = dict.fromkeys(submitted_without_work() if without_work else [], NO_WORK)
    if study.platform.pays_part:
        asks |= dict.fromkeys(stopped, STOPPED_EARLY)
    problems = []
    for submission, reason in asks.items():
        try:
            study.platform.request_return(submission, reason)
        except (Refused, OutcomeUnknown, Unavailable) as error:
            problems.append(f"Submission {submission}: {error}")
    return problems
