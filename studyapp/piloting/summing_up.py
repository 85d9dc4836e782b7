"""Summing up a study as the pilot of another. This runs where the study's database is."""

import secrets
from statistics import median

from django.utils import timezone

from studyapp.design.pilots import Pilot, keyed_hash
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.models import Attempt, FrozenDesign, Posting
from studyapp.money.forecast import Forecast, forecast
from studyapp.sittings.exclusion_rules import broken_rules
from studyapp.words import count


def check_it_is_over(study: Published) -> None:
    """Refuse a pilot whose people and cost can still grow."""
    if study.design.state != FrozenDesign.State.CLOSED:
        raise StudyError(
            "It is not closed, so more people could join it and not be kept out of the main "
            "study. Run `secondguess close` there first."
        )
    at_work = Attempt.objects.filter(ended_at=None, expires_at__gt=timezone.now())
    if times := list(at_work.exclude(consent=None).values_list("expires_at", flat=True)):
        raise StudyError(
            f"{count(len(times), 'person is', 'people are')} still at work on it, so its cost is "
            f"not known. Unless they go on, their time runs out by {max(times):%Y-%m-%d %H:%M} UTC."
        )


def sum_up(study: Published) -> tuple[Pilot, list[str]]:
    """Return the study as a pilot, and what the researcher should still know of it."""
    check_it_is_over(study)
    figures, recruit, key = forecast(study), study.rules.recruit, secrets.token_hex(32)
    workers = Attempt.objects.exclude(consent=None).values_list("participant__worker", flat=True)
    finished = Attempt.objects.filter(outcome=Attempt.Outcome.FINISHED)
    # The pace of people who clicked through would make the pay look better than it is.
    careful = [each for each in finished if not broken_rules(each, study.rules)]
    seconds = [each.seconds_per_item for each in careful if each.seconds_per_item is not None]
    pilot = Pilot(
        design_hash=study.design.hash,
        platform=recruit.platform,
        endpoint_url=recruit.endpoint_url if study.platform.pays else None,
        postings=tuple(
            Posting.objects.filter(platform_id__in=Attempt.objects.values("posting_id"))
            .order_by("pk")
            .values_list("platform_id", flat=True)
        ),
        key=key,
        people=tuple(sorted({keyed_hash(key, worker) for worker in workers})),
        finished=finished.count(),
        cost=figures.committed - figures.on_pilots,
        currency=study.rules.pay.currency,
        seconds_per_item=median(seconds) if seconds else None,
    )
    return pilot, loose_ends(study, figures)


def loose_ends(study: Published, figures: Forecast) -> list[str]:
    notes = []
    if unsettled := figures.committed - figures.spent:
        notes.append(
            f"the pilot may still have to pay {study.money(unsettled)} with fees. That counts "
            "against the new budget already, but only `secondguess pay` in the pilot's folder "
            "pays it."
        )
    if study.terms.by_invitation:
        notes.append(
            "the pilot knew its people only by their invitations, so it cannot recognise them "
            "under new ones. Do not invite them again."
        )
    return notes
