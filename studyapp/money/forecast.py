"""The one calculation behind the money figures and advice of `status`, `sync`, `pay`, `publish`."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone

from studyapp.design.published import Published
from studyapp.models import FrozenDesign, Payment, Posting, Sitting
from studyapp.money import budget
from studyapp.money.owed import Debts, Due, debts
from studyapp.money.places import Opening, needed_openings, used_places


@dataclass(frozen=True)
class Forecast:
    """A study's money, as of the last reading of the platform. Amounts are cents, with fees."""

    budget: int
    spent: int
    #: The part of `spent` that went on pilots.
    on_pilots: int
    #: The part of `spent` that the platform has not confirmed.
    unconfirmed: int
    debts: Debts
    #: The first of `debts.due`, as many as the budget allows.
    payable: list[Due]
    #: What the platform can still approve by itself once the rewards that are due are paid.
    kept_for_approvals: int
    #: The part of `kept_for_approvals` that closing or pausing would free.
    kept_for_unused_places: int
    #: The least budget at which everything due is payable.
    to_pay_debts: int
    #: What is spent, owed, or can still be approved, for the work that has ended.
    committed: int
    #: The most that the study costs if nobody else is given a place.
    promised: int
    #: The most that it costs if `openings` are made and the `unfilled` sittings are filled.
    if_filled: int
    openings: list[Opening]
    unfilled: int
    #: The sittings that `publish --places` has not opened. No figure here includes them.
    held_back: int
    is_closed: bool

    @property
    def at_most(self) -> int:
        return self.promised if self.is_closed else self.if_filled


def forecast(study: Published, openings: Sequence[Opening] | None = None) -> Forecast:
    """Work out every figure, for these openings or else for all that would fill the study."""
    terms, owed, spent = study.terms, debts(study), budget.used(study.terms)
    openings = needed_openings(study) if openings is None else list(openings)
    postings, reserved = list(Posting.objects.all()), budget.reserved(terms)
    sittings = Sitting.objects.filter(is_filled=False, opens_at=None)
    unfilled, free = sittings.count(), sittings.filter(held_until__lte=timezone.now()).count()
    offered = sum(opening.offered for opening in openings)

    rewards_due = cost_of([due for due in owed.due if due.kind == Payment.Kind.REWARD])
    held_back = max(reserved - rewards_due, 0)
    to_pay_debts = spent + cost_of(owed.due) + held_back
    unused = sum(max(posting.most_rewards - posting.taken, 0) for posting in postings)

    # The server admits people by the planned cost, while `pay` goes by the ledger, in which each
    # later bonus has its own fee. The budget must cover both.
    by_plan = budget.projected_cost(terms)
    by_ledger = to_pay_debts + sum(map(terms.bonus_cost, owed.later_bonuses))
    bonus_cost = terms.bonus_cost(terms.largest_bonus)
    # Unused places count against the budget, since the platform can still fill and approve them.
    places = sum(posting.most_rewards for posting in postings) + offered
    spare = max(places - used_places(study).total() - unfilled, 0)
    return Forecast(
        budget=study.rules.pay.budget,
        spent=spent,
        on_pilots=terms.cost_of_pilots,
        unconfirmed=budget.total(Payment.objects.filter(state=Payment.State.UNKNOWN)),
        debts=owed,
        payable=affordable(owed.due, study.rules.pay.budget - spent, held_back),
        kept_for_approvals=held_back,
        kept_for_unused_places=min(unused * terms.reward_cost, held_back),
        to_pay_debts=to_pay_debts,
        committed=by_ledger,
        promised=max(budget.promised_cost(terms), by_ledger + (unfilled - free) * bonus_cost),
        if_filled=max(
            by_plan + spare * terms.reward_cost,
            by_ledger + offered * terms.reward_cost + unfilled * bonus_cost,
        ),
        openings=openings,
        unfilled=unfilled,
        held_back=budget.sittings_held_back(),
        is_closed=study.design.state == FrozenDesign.State.CLOSED,
    )


def cost_of(dues: Sequence[Due]) -> int:
    return sum(due.amount + due.fee for due in dues)


def affordable(dues: list[Due], left: int, held_back: int) -> list[Due]:
    """Return the first dues that `left` cents cover. No bonus may use the `held_back` cents."""
    for place, due in enumerate(dues):
        left -= due.amount + due.fee
        if left < (held_back if due.kind == Payment.Kind.BONUS else 0):
            return dues[:place]
    return dues
