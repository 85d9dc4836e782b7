"""Who is owed what, and by which route it can reach them now."""

from dataclasses import dataclass, field

from django.db.models import Q, Sum

from hits import Status
from studyapp.design.terms import Terms
from studyapp.models import Attempt, Payment

#: The platform will pay no reward, or no second one, so a bonus cannot double it.
SETTLED = (Status.APPROVED, Status.RETURNED, Status.TIMED_OUT)
WAITING = {
    Status.SUBMITTED: "stopped early, and paid as a bonus once they return the submission",
    Status.REJECTED: "rejected on the platform's site",
    Status.OTHER: "in a state to be settled on the platform's site",
}
NOT_HANDED_IN = "not yet handed in on the platform"
UNKNOWN_BONUS = "sent a bonus that the platform does not show yet"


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
    due: list[Due] = field(default_factory=list)
    #: Attempts that cannot be paid yet, each with the reason and the amount.
    waiting: list[tuple[Attempt, str, int]] = field(default_factory=list)
    #: For each bonus left out of `due`, why the platform would not say what it has paid.
    unchecked: list[str] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(due.amount for due in self.due) + sum(cents for *_, cents in self.waiting)


def earned(attempt: Attempt, terms: Terms) -> int:
    return terms.sitting_pay if attempt.finished else attempt.unplanned_pay


def debts(terms: Terms) -> Debts:
    def paid(state: Payment.State, **more: str) -> Sum:
        return Sum("payments__amount", filter=Q(payments__state=state, **more), default=0)

    attempts = Attempt.objects.exclude(outcome="").select_related("participant").order_by("pk")
    found = Debts()
    for attempt in attempts.annotate(
        paid=paid(Payment.State.PAID),
        in_doubt=paid(Payment.State.UNKNOWN, payments__kind=Payment.Kind.BONUS),
    ).iterator():
        owed = earned(attempt, terms) - attempt.paid
        if owed <= 0:
            continue
        if attempt.in_doubt:
            found.waiting.append((attempt, UNKNOWN_BONUS, owed))
        elif dues := routes(attempt, terms, attempt.paid, owed):
            found.due += dues
        else:
            found.waiting.append((attempt, why_waiting(attempt), owed))
    # If money runs short, everyone's reward comes before anyone's bonus.
    found.due.sort(key=lambda due: due.kind == Payment.Kind.BONUS)
    return found


def routes(attempt: Attempt, terms: Terms, paid: int, owed: int) -> list[Due]:
    def bonus(amount: int, after: int) -> list[Due]:
        return [Due(attempt, Payment.Kind.BONUS, amount, terms.bonus_fee(amount), after)]

    if not terms.platform.pays:
        return [Due(attempt, Payment.Kind.SHEET, owed, 0, paid)]
    if attempt.platform_status in SETTLED:
        return bonus(owed, paid)
    if attempt.platform_status == Status.SUBMITTED and owed >= terms.reward:
        reward = Due(attempt, Payment.Kind.REWARD, terms.reward, terms.reward_fee, paid)
        rest = owed - terms.reward
        return [reward, *(bonus(rest, paid + terms.reward) if rest else [])]
    return []


def why_waiting(attempt: Attempt) -> str:
    status = Status(attempt.platform_status or Status.ACTIVE)
    if status == Status.SUBMITTED and attempt.finished:
        status = Status.OTHER
    return WAITING.get(status, NOT_HANDED_IN)
