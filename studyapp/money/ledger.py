"""The ledger, and bringing it into line with what the platform shows."""

from django.db.models import F, Max, Q, QuerySet, Sum

from studyapp.design.draft import digest
from studyapp.design.published import Published
from studyapp.design.terms import Quote
from studyapp.models import Attempt, Payment, Posting
from studyapp.money.owed import Debts


def reward_key(submission_id: str, worker: str) -> str:
    # The key includes the worker, since MTurk gives a returned assignment's id to the next worker.
    return digest(["reward", submission_id, worker])


def bonus_key(attempt: Attempt, after: int) -> str:
    return digest(["bonus", attempt.key, after])


def unknown_bonuses() -> QuerySet[Payment]:
    return Payment.objects.filter(kind=Payment.Kind.BONUS, state=Payment.State.UNKNOWN)


def last_batch() -> int:
    return Payment.objects.aggregate(last=Max("batch", default=0))["last"]


def record_approval(study: Published, key: str, attempt: Attempt | None, posting_id: str) -> None:
    """Note a reward that the platform has paid, whoever or whatever approved it."""
    paid = {"state": Payment.State.PAID}
    places = Posting.objects.filter(platform_id=posting_id).values_list("places", flat=True).first()
    fee = study.terms.reward_fee_among(places or study.terms.places_per_posting)
    line = {"attempt": attempt, "amount": study.terms.reward, "fee": fee}
    Payment.objects.update_or_create(
        key=key, kind=Payment.Kind.REWARD, defaults=paid, create_defaults=paid | line
    )


def charged_on_bonus(study: Published, amount: int) -> int:
    quoted = study.platform.quoted_fee(amount)
    return study.terms.bonus_fee(amount) if quoted is None else quoted


def store_quote(study: Published, quote: Quote | None) -> None:
    """Store the platform's fees. The first quote also corrects fees that were guessed before."""
    earlier = study.terms.quote
    if quote and earlier and quote.fee_on_10_000 == earlier.fee_on_10_000:
        quote = quote.with_bonus_fees(earlier.bonus_fees)
    if quote and not earlier:
        bonuses = Payment.objects.filter(kind=Payment.Kind.BONUS)
        for amount in set(bonuses.values_list("amount", flat=True)):
            bonuses.filter(amount=amount).update(fee=charged_on_bonus(study, amount))
        Payment.objects.filter(kind=Payment.Kind.REWARD).update(fee=quote.reward_fee)
    study.set_quote(quote)


def quote_bonuses(study: Published, owed: Debts) -> None:
    """Store the platform's fee on every bonus that is promised or owed, so that none is guessed."""
    if study.terms.quote:
        promised = Attempt.objects.values_list("promised_bonus", flat=True).distinct()
        amounts = [bonus + study.protocol.largest_bonus for bonus in promised]
        amounts += [due.amount for due in owed.due if due.kind == Payment.Kind.BONUS]
        amounts += [*owed.later_bonuses, *(cents for *_, cents in owed.waiting)]
        study.set_quote(study.terms.with_bonuses_quoted(amounts).quote)


def keep_paid_bonuses(study: Published) -> None:
    """Raise each finisher's promised bonus to what they were paid, so a later cut spares them."""
    finished = Attempt.objects.filter(outcome=Attempt.Outcome.FINISHED)
    paid = Sum("payments__amount", filter=Q(payments__state=Payment.State.PAID))
    raised = finished.annotate(bonus=paid - F("answer_bonus") - study.terms.reward).filter(
        bonus__gt=F("promised_bonus")
    )
    rows = [Attempt(pk=pk, promised_bonus=bonus) for pk, bonus in raised.values_list("pk", "bonus")]
    Attempt.objects.bulk_update(rows, ["promised_bonus"], batch_size=500)


def reconcile_bonuses(study: Published, attempt: Attempt) -> None:
    """Match an attempt's bonuses in the ledger to those that the platform shows.

    This settles one in doubt, and adds any sent from the site or lost with a restored backup.
    """
    bonuses = attempt.payments.filter(kind=Payment.Kind.BONUS)
    shown = sum(study.platform.bonuses_paid(attempt.posting_id, attempt.submission_id))
    unexplained = shown - sum(bonus.amount for bonus in bonuses.filter(state=Payment.State.PAID))
    if doubtful := bonuses.filter(state=Payment.State.UNKNOWN).first():
        if unexplained >= doubtful.amount:
            bonuses.update(state=Payment.State.PAID)
        elif study.platform.bonus_is_repeatable:
            doubtful.delete()
    elif unexplained > 0:
        Payment.objects.create(
            key=digest(["found", attempt.key, shown]),
            attempt=attempt,
            kind=Payment.Kind.BONUS,
            amount=unexplained,
            fee=charged_on_bonus(study, unexplained),
            state=Payment.State.PAID,
        )
