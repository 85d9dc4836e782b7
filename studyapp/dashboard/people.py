"""Finding one participant, and what they earned, were paid and are owed."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from studyapp.design.published import Published
from studyapp.models import Attempt, Participant, Payment
from studyapp.money.owed import debts, earned

#: The characters that may come along when an id is copied out of a message.
AROUND_AN_ID = " \t\u00a0\u200b\"'“”‘’<>()[].,:;"
NAMES = ("worker", "pseudonym", "attempts__submission_id")
DUE = "due at the next `secondguess pay --yes`"


def named(typed: str) -> QuerySet[Participant]:
    """Find people by id, pseudonym or submission id, ignoring case if nothing matches exactly."""
    exactly = _matching("exact", typed)
    return exactly if exactly.exists() else _matching("iexact", _bare(typed))


def partly_named(typed: str) -> QuerySet[Participant]:
    return _matching("icontains", _bare(typed))


def _bare(typed: str) -> str:
    # Prolific gives each participant the address ID@email.prolific.com.
    return typed.strip(AROUND_AN_ID).partition("@email.prolific.")[0]


def _matching(lookup: str, value: str) -> QuerySet[Participant]:
    match = Q(*((f"{name}__{lookup}", value) for name in NAMES), _connector=Q.OR)
    return Participant.objects.filter(match).distinct() if value else Participant.objects.none()


@dataclass(frozen=True)
class Account:
    """What one participant earned, was paid and is owed, in cents and without fees."""

    earned: int
    paid: int
    #: Sent, but not yet shown by the platform.
    unconfirmed: int
    #: Each amount, with what it waits for.
    debts: list[tuple[int, str]]
    payments: list[Payment]

    @property
    def owed(self) -> int:
        return sum(cents for cents, _ in self.debts)


def account(study: Published, person: Participant) -> Account:
    owed, theirs = debts(study), Attempt.objects.filter(participant=person)
    payments = list(Payment.objects.filter(attempt__in=theirs).order_by("pk"))
    due = sum(due.amount for due in owed.due if due.attempt.participant_id == person.pk)
    waiting = [(cents, why) for a, why, cents in owed.waiting if a.participant_id == person.pk]
    return Account(
        earned=sum(earned(attempt, study.terms) for attempt in theirs),
        paid=sum(payment.amount for payment in payments if payment.state == Payment.State.PAID),
        unconfirmed=sum(line.amount for line in payments if line.state == Payment.State.UNKNOWN),
        debts=[(due, DUE), *waiting] if due else waiting,
        payments=payments,
    )
