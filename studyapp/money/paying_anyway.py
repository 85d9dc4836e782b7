"""Paying a finisher who withdrew, where the researcher chooses to. They stay unanalysed."""

from django.db import transaction
from django.db.models import Q

from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.models import Attempt, FrozenDesign
from studyapp.money import ledger
from studyapp.money.forecast import Forecast, forecast


def withdrawn_attempts(names: list[str]) -> list[Attempt]:
    """Find the finishers who withdrew by their ids or pseudonyms. Any other name is an error."""
    found: list[Attempt] = []
    for name in map(str.strip, names):
        named = Q(participant__worker=name) | Q(participant__pseudonym=name)
        theirs = Attempt.objects.filter(named, outcome=Attempt.Outcome.FINISHED)
        if not (withdrawn := theirs.filter(returned=Attempt.Return.WITHDRAWAL)):
            raise StudyError(
                f"No finisher who withdrew has the id or pseudonym {name!r}. `secondguess status` "
                "names those who did."
            )
        found += [attempt for attempt in withdrawn if attempt not in found]
    return found


def restore_pay(study: Published, attempts: list[Attempt], *, store: bool) -> None:
    """Check that the budget covers these people's pay and, if `store`, make it due again."""
    # The platform is asked before the transaction, which holds up every arrival.
    for attempt in attempts:
        ledger.reconcile_bonuses(study, attempt)
    ledger.quote_bonuses(study, forecast_if_paid(study, attempts).debts)
    with transaction.atomic():
        # Held until the transaction ends, or an arrival could be promised the same money.
        FrozenDesign.objects.select_for_update(no_key=True).first()
        if (figures := forecast_if_paid(study, attempts)).promised > figures.budget:
            text = (
                f"Paying those who withdrew would pass [pay] budget of "
                f"{study.money(figures.budget)}, so nothing was paid. Raise it to "
                f"{study.money(figures.promised)}."
            )
            if unused := figures.kept_for_unused_places:
                text += (
                    f" {study.money(unused)} is kept for unused places, which "
                    "`secondguess close --pause` withdraws."
                )
            raise StudyError(text)
        if store:
            make_due(study, attempts)


@transaction.atomic
def forecast_if_paid(study: Published, attempts: list[Attempt]) -> Forecast:
    """Work out the figures as they would be with these people's pay due, and store nothing."""
    make_due(study, attempts)
    figures = forecast(study)
    transaction.set_rollback(True)
    return figures


def make_due(study: Published, attempts: list[Attempt]) -> None:
    Attempt.objects.filter(pk__in=[a.pk for a in attempts]).update(unplanned_pay=study.terms.reward)
