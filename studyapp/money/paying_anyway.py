"""Paying a finisher who withdrew, if the researcher chooses to. Their answers stay excluded."""

from django.db import transaction
from django.db.models import Q

from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.models import Attempt, FrozenDesign
from studyapp.money.forecast import forecast
from studyapp.money.owed import earned


@transaction.atomic
def restore_pay(study: Published, name: str, *, store: bool) -> int:
    """Make a withdrawn person's pay due again if the budget covers it, and return the amount."""
    # Lock until the transaction ends, or an arrival could be promised the same money.
    FrozenDesign.objects.select_for_update(no_key=True).first()
    named = Q(participant__worker=name) | Q(participant__pseudonym=name)
    withdrawn = Attempt.objects.filter(named, returned=Attempt.Return.WITHDRAWAL)
    if not withdrawn.filter(outcome=Attempt.Outcome.FINISHED).update(
        unplanned_pay=study.terms.reward
    ):
        raise StudyError(
            f"No finisher who withdrew has the id or pseudonym {name!r}. `secondguess status` "
            "names those who did."
        )
    if (figures := forecast(study)).promised > figures.budget:
        raise StudyError(
            f"Paying {name} would pass [pay] budget of {study.money(figures.budget)}, so nothing "
            f"was paid. Raise it to {study.money(figures.promised)}."
        )
    cents = sum(earned(attempt, study.terms) for attempt in withdrawn)
    transaction.set_rollback(not store)
    return cents
