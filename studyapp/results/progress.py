"""How far a study has come, for `status` and the dashboard. It shows no answer."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils import timezone

from studyapp.design.freeze import trials_in
from studyapp.design.published import Published
from studyapp.models import Attempt, FrozenDesign, Item, Sitting, Trial
from studyapp.money import budget
from studyapp.money.owed import debts
from studyapp.money.statement import loose_ends
from studyapp.recruiting.advice import recruiting_advice
from studyapp.recruiting.postings import last_seen
from studyapp.sittings import leases
from studyapp.words import count, duration

FINISHED = Q(outcome=Attempt.Outcome.FINISHED)


@dataclass(frozen=True)
class Progress:
    rows: list[tuple[str, str]]
    notes: list[str]


def is_over(study: Published) -> bool:
    return study.design.state == FrozenDesign.State.CLOSED or not leases.unfilled().exists()


def measured_hourly_pay(study: Published) -> int | None:
    """At the median time, from arrival as Prolific counts it, or on a link from consent."""
    times = Attempt.objects.filter(FINISHED).values_list("started_at", "ended_at")
    seconds = [(end - start).total_seconds() for start, end in times if end and end >= start]
    return int(study.terms.sitting_pay * 3600 / max(median(seconds), 1)) if seconds else None


def progress(study: Published) -> Progress:
    terms, now = study.terms, timezone.now()
    # A link that was only opened, perhaps by a mail scanner, is nobody's attempt yet.
    begun = Attempt.objects.exclude(consent=None, submission_id="", expires_at__lte=now)
    attempts = begun.aggregate(
        people=Count("participant", distinct=True),
        finished=Count("pk", filter=FINISHED),
        stopped=Count("pk", filter=Q(outcome=Attempt.Outcome.STOPPED)),
        working=Count("pk", filter=Q(outcome="", expires_at__gt=now)),
        lapsed=Count(
            "pk", filter=Q(outcome="", expires_at__lte=now) | Q(outcome=Attempt.Outcome.OUT_OF_TIME)
        ),
    )
    filled = terms.sittings - leases.unfilled().count()
    owed = debts(study)
    unpaid = {due.attempt.participant_id for due in owed.due}
    unpaid |= {attempt.participant_id for attempt, *_ in owed.waiting}
    rows = [
        ("State", study.design.state + (" on this server" if study.platform.pays else "")),
        (
            "Sittings",
            f"{filled:,} of {terms.sittings:,} filled, {attempts['working']:,} in progress",
        ),
        (
            "Annotations" if terms.has_annotations else "Trials",
            f"{Trial.objects.filter(is_complete=True).count():,} complete",
        ),
        ("People", f"{attempts['people']:,}"),
        (
            "Attempts",
            "{finished:,} finished, {stopped:,} stopped, {lapsed:,} expired".format(**attempts),
        ),
        ("Spent", f"{study.money(budget.spent())} of {study.money(study.rules.pay.budget)}"),
        ("Unpaid", f"{study.money(owed.total)}, to {count(len(unpaid), 'person', 'people')}"),
    ]
    if study.platform.pays:
        rows.insert(1, (study.platform.title, last_seen(study)))
    notes = recruiting_advice(study) + loose_ends(study, owed)
    timed = Attempt.objects.filter(FINISHED).exclude(seconds_per_item=None)
    if seconds := list(timed.values_list("seconds_per_item", flat=True)):
        rows.append(("Time per item", f"{duration(median(s or 0 for s in seconds))} at the median"))
    if (hourly := measured_hourly_pay(study)) is not None:
        rows.append(("Hourly pay", f"{study.money(hourly)} at the median time"))
        floor = study.platform.hourly_floor(study.rules.pay.currency)
        # The floor is on the reward: a bonus is not known to count towards it.
        if floor and hourly * terms.reward < floor * terms.sitting_pay:
            notes.append(
                f"The reward comes to less than the platform's floor of {study.money(floor)} an "
                f"hour. {study.platform.title} asks for an adjustment payment, made on its site "
                "and outside [pay] budget. A higher [pay] bonus reaches people, but may not count."
            )
    return Progress(rows, notes)


class Cell(NamedTuple):
    name: str
    #: In the sittings that are filled.
    done: int
    planned: int
    unit: str


def cells(study: Published) -> list[Cell]:
    """By condition or, where the methods take their place, by dataset, model and method."""
    protocol = study.protocol
    is_between = protocol.conditions and not protocol.in_blocks
    items = Item.objects.values_list("pk", "dataset", "model", "method")
    names = {pk: " ".join(parts).strip() for pk, *parts in items}
    done: Counter[str] = Counter()
    planned: Counter[str] = Counter()
    for condition, order, is_filled in Sitting.objects.values_list(
        "condition", "order", "is_filled"
    ).iterator():
        with_a_text = [trial for trial in trials_in(order) if trial.records]
        own = [t.condition if protocol.conditions else names[t.records[0]] for t in with_a_text]
        for counts in [planned, done] if is_filled else [planned]:
            counts.update([condition] if is_between else own)
    unit = "sittings" if is_between else "annotations" if study.terms.has_annotations else "trials"
    return [
        Cell(name, done[name], planned[name], unit)
        for name in protocol.conditions or sorted(planned)
    ]
