"""Who is owed what, and by which route it can reach them now."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from hits import Status
from studyapp.design.assignment.dealing import count_with_a_text
from studyapp.design.freeze import trials_in
from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.models import Attempt, Payment, Posting
from studyapp.storage.statements import instances

GAVE_UP = (Status.RETURNED, Status.TIMED_OUT)
#: Statuses in which the platform pays no further reward, so that a bonus cannot pay twice.
SETTLED = (Status.APPROVED, *GAVE_UP)
#: Statuses in which, as far as we know, the work is neither handed in nor given up.
UNDECIDED = ("", Status.ACTIVE)
APPROVABLE = (*UNDECIDED, Status.SUBMITTED, Status.PENDING)
PENDING = "pending on the platform; run `secondguess pay --yes` again in a few minutes"
WAITING = {
    Status.SUBMITTED: "stopped early, and paid as a bonus once they return the submission",
    Status.PENDING: PENDING,
    Status.REJECTED: "rejected on the platform's site",
    Status.OTHER: "in a state to be settled on the platform's site",
}
NOT_HANDED_IN = "not yet handed in on the platform"
OUT_OF_REACH = "not handed in before the platform's time ran out, so it cannot pay them"
NOT_LOOKED_UP = "not looked up on the platform since; `secondguess sync` does that"
AFTER_UNCONFIRMED = "to follow a payment that the platform has not confirmed"

#: What paying reads of an attempt. Reading its other fields too would take half as long again.
FOR_PAY = (
    *("key", "participant__worker", "participant__pseudonym", "sitting", "posting_id"),
    *("submission_id", "platform_status", "returned", "outcome", "items_done", "answer_bonus"),
    *("promised_bonus", "unplanned_pay", "started_at", "expires_at", "ended_at"),
)


@dataclass(frozen=True)
class Due:
    attempt: Attempt
    kind: Payment.Kind
    amount: int
    fee: int
    #: What the attempt had been paid before this, which makes the payment's key stable.
    after: int


@dataclass
class Debts:
    """The pay that is earned but not yet in the ledger. A payment in doubt counts as made."""

    due: list[Due] = field(default_factory=list)
    #: Attempts that cannot be paid yet, each with the reason and the amount.
    waiting: list[tuple[Attempt, str, int]] = field(default_factory=list)
    #: The parts of the waiting amounts that no reward will cover.
    later_bonuses: list[int] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(due.amount for due in self.due) + sum(cents for *_, cents in self.waiting)


def earned(attempt: Attempt, terms: Terms) -> int:
    """Return an attempt's pay: nothing while the person is at work, or once they withdraw."""
    if not attempt.items_done or attempt.gave_up_pay:
        return 0
    if attempt.finished:
        return pay_for_finishing(attempt, terms) + attempt.answer_bonus
    if attempt.outcome:
        return attempt.unplanned_pay + attempt.answer_bonus
    has_left = attempt.expires_at <= timezone.now() and terms.platform.pays_part
    return pay_for_part(attempt, terms) + attempt.answer_bonus if has_left else 0


def pay_for_finishing(attempt: Attempt, terms: Terms) -> int:
    """Return a finisher's pay, without any bonus for right answers."""
    return terms.reward + max(attempt.promised_bonus, terms.rules.pay.bonus)


def pay_for_part(attempt: Attempt, terms: Terms) -> int:
    """Return the share of the reward for the trials done, without any bonus for right answers."""
    cents = terms.reward * attempt.items_done // trials_for_whole_pay(attempt, terms)
    # MTurk can pay nothing until the HIT is submitted, and then no less than its reward.
    return cents if terms.platform.pays_part or not cents else terms.reward


def trials_for_whole_pay(attempt: Attempt, terms: Terms) -> int:
    """Count the trials that earn the whole reward. A shorter condition has fewer of them."""
    if not (attempt.items_done and terms.protocol.conditions):
        return terms.sitting_size
    return count_with_a_text(trials_in(attempt.sitting.order))


def platform_deadline(study: Published, attempt: Attempt) -> datetime | None:
    """Return the latest that the platform's time can run out. Its clock started before ours."""
    minutes = study.platform.minutes_allowed(study.offer)
    return attempt.started_at + timedelta(minutes=minutes) if minutes else None


def is_too_late(study: Published, attempt: Attempt) -> bool:
    """Whether the platform is sure to refuse this work."""
    if attempt.platform_status not in UNDECIDED:
        return attempt.platform_status in GAVE_UP
    deadline = platform_deadline(study, attempt)
    return deadline is not None and (attempt.ended_at or timezone.now()) > deadline


def debts(study: Published) -> Debts:
    """Work out what each attempt is still owed, and whether it can be paid now."""
    found, terms = Debts(), study.terms
    read_at = dict(Posting.objects.values_list("platform_id", "seen_at"))
    places = dict(Posting.objects.values_list("platform_id", "places"))
    attempts: list[Any] = instances(Attempt, with_work_and_payments)
    for attempt in attempts:
        owed = earned(attempt, terms) - attempt.paid
        if owed <= 0:
            continue
        if attempt.in_doubt:
            found.waiting.append((attempt, AFTER_UNCONFIRMED, owed))
            found.later_bonuses.append(owed)
        elif dues := payments_for(
            attempt, terms, attempt.paid, owed, places.get(attempt.posting_id)
        ):
            found.due += dues
        else:
            why = why_waiting(study, attempt, read_at.get(attempt.posting_id))
            found.waiting.append((attempt, why, owed))
            if not attempt.paid and attempt.platform_status in APPROVABLE:
                found.later_bonuses.append(max(owed - terms.reward, 0))
    # If money runs short, everyone's reward comes before anyone's bonus, and then whoever
    # filled a place.
    found.due.sort(key=lambda d: (d.kind == Payment.Kind.BONUS, not d.attempt.filled_a_place))
    return found


def with_work_and_payments() -> QuerySet[Attempt]:
    attempts = Attempt.objects.filter(items_done__gt=0).select_related("participant")
    return (
        attempts.only(*FOR_PAY)
        .order_by("pk")
        .annotate(
            paid=Sum("payments__amount", default=0),
            in_doubt=Count("payments", filter=Q(payments__state=Payment.State.UNKNOWN)),
        )
    )


def takes_a_bonus(attempt: Attempt, terms: Terms) -> bool:
    """Whether a bonus can be sent for this attempt now, with no risk of a reward on top."""
    # MTurk knows only the assignments that were submitted.
    return attempt.platform_status in (SETTLED if terms.platform.pays_part else [Status.APPROVED])


def payments_for(
    attempt: Attempt, terms: Terms, paid: int, owed: int, places: int | None
) -> list[Due]:
    """List the payments that can settle this debt now, if any. `places` are its posting's."""

    def bonus(amount: int, after: int) -> list[Due]:
        return [Due(attempt, Payment.Kind.BONUS, amount, terms.bonus_fee(amount), after)]

    if not terms.platform.pays:
        return [Due(attempt, Payment.Kind.SHEET, owed, 0, paid)]
    if takes_a_bonus(attempt, terms):
        return bonus(owed, paid)
    if attempt.platform_status == Status.SUBMITTED and owed >= terms.reward:
        fee = terms.reward_fee_among(places or terms.places_per_posting)
        reward = Due(attempt, Payment.Kind.REWARD, terms.reward, fee, paid)
        rest = owed - terms.reward
        return [reward, *(bonus(rest, paid + terms.reward) if rest else [])]
    return []


def why_waiting(study: Published, attempt: Attempt, read_at: datetime | None) -> str:
    if not study.platform.pays_part and is_too_late(study, attempt):
        return OUT_OF_REACH
    is_read_since = read_at and read_at >= (attempt.ended_at or attempt.expires_at)
    if attempt.platform_status in UNDECIDED and not is_read_since:
        return NOT_LOOKED_UP
    status = Status(attempt.platform_status or Status.ACTIVE)
    if status == Status.SUBMITTED and attempt.finished:
        status = Status.OTHER
    return WAITING.get(status, NOT_HANDED_IN)
