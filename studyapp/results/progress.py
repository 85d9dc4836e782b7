"""How far a study has come, for `status` and the dashboard. It shows no answer to Q1 to Q5."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from django.db.models import Count, Q
from django.utils import timezone

from studyapp.design.published import Published
from studyapp.models import Annotation, Attempt, FrozenDesign, Item, Sitting
from studyapp.money import budget
from studyapp.money.owed import debts
from studyapp.money.statement import loose_ends
from studyapp.words import count, duration
from studyapp.worker import leases

FINISHED = Q(outcome=Attempt.Outcome.FINISHED)


@dataclass(frozen=True)
class Progress:
    rows: list[tuple[str, str]]
    notes: list[str]


def is_over(study: Published) -> bool:
    return study.design.state == FrozenDesign.State.CLOSED or not leases.unfilled().exists()


def measured_hourly_pay(study: Published) -> int | None:
    """At the median time from arrival to the last answer, which is how Prolific checks it."""
    times = Attempt.objects.filter(FINISHED).values_list("started_at", "ended_at")
    seconds = [(end - start).total_seconds() for start, end in times if end]
    return int(study.terms.sitting_pay * 3600 / max(median(seconds), 1)) if seconds else None


def progress(study: Published) -> Progress:
    terms, now = study.terms, timezone.now()
    attempts = Attempt.objects.aggregate(
        people=Count("participant", distinct=True),
        finished=Count("pk", filter=FINISHED),
        stopped=Count("pk", filter=Q(outcome=Attempt.Outcome.STOPPED)),
        working=Count("pk", filter=Q(outcome="", expires_at__gt=now)),
        lapsed=Count("pk", filter=Q(outcome="", expires_at__lte=now)),
    )
    filled = terms.sittings - leases.unfilled().count()
    owed = debts(terms)
    unpaid = {due.attempt.participant_id for due in owed.due}
    unpaid |= {attempt.participant_id for attempt, *_ in owed.waiting}
    rows = [
        ("State", f"{study.design.state} on {study.rules.recruit.platform}"),
        (
            "Sittings",
            f"{filled:,} of {terms.sittings:,} filled, {attempts['working']:,} in progress",
        ),
        ("Annotations", f"{Annotation.objects.exclude(q5='').count():,} complete"),
        ("People", f"{attempts['people']:,}"),
        (
            "Attempts",
            "{finished:,} finished, {stopped:,} stopped, {lapsed:,} expired".format(**attempts),
        ),
        ("Spent", f"{study.money(budget.spent())} of {study.money(study.rules.pay.budget)}"),
        ("Unpaid", f"{study.money(owed.total)}, to {count(len(unpaid), 'person', 'people')}"),
    ]
    notes = loose_ends(study, owed)
    if (hourly := measured_hourly_pay(study)) is not None:
        seconds = Attempt.objects.filter(FINISHED).values_list("seconds_per_item", flat=True)
        rows.append(("Time per item", f"{duration(median(s or 0 for s in seconds))} at the median"))
        rows.append(("Hourly pay", f"{study.money(hourly)} at the median time"))
        floor = study.platform.hourly_floor(study.rules.pay.currency)
        if floor and hourly < floor:
            notes.append(
                f"People earn less than the platform's floor of {study.money(floor)} an hour. "
                "Raise [pay] bonus, and `secondguess pay` tops everyone up."
            )
    if filled < terms.sittings and (cost := budget.projected_cost(terms)) > study.rules.pay.budget:
        notes.append(
            f"Filling every place would cost {study.money(cost)}, so the budget ends recruiting "
            "early. To go on, raise [pay] budget and run `secondguess publish --yes`."
        )
    if filled == terms.sittings and study.is_recruiting and study.platform.pays:
        notes.append(
            "Every sitting is filled. `secondguess close` stops the platform sending more."
        )
    return Progress(rows, notes)


def cells(study: Published) -> list[tuple[str, str, str, int, int]]:
    """For each dataset, model and method: the annotations in filled sittings, and those planned."""
    filled = Sitting.objects.filter(is_filled=True).values_list("list_number").annotate(Count("pk"))
    by_list = dict(filled)
    done: Counter[tuple[str, str, str]] = Counter()
    planned: Counter[tuple[str, str, str]] = Counter()
    for item in Item.objects.values_list("dataset", "model", "method", "list_number"):
        done[item[:3]] += by_list.get(item[3], 0)
        planned[item[:3]] += study.rules.design.raters
    return [(*cell, done[cell], planned[cell]) for cell in sorted(planned)]
