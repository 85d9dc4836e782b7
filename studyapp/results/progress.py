"""How far a study has come, for `status` and the dashboard. It shows no answer."""

from dataclasses import dataclass
from statistics import median

from django.db.models import Count, Q
from django.utils import timezone

from studyapp.design.published import Published
from studyapp.models import Attempt, FrozenDesign
from studyapp.money.forecast import forecast
from studyapp.money.statement import loose_ends, over_budget, withdrawals
from studyapp.recruiting.advice import recruiting_advice
from studyapp.recruiting.failures import failure_notes
from studyapp.recruiting.postings import dated, last_seen
from studyapp.results.usable import Tally, in_all, tallies
from studyapp.sittings import leases
from studyapp.sittings.attempts import has_unpaid_text
from studyapp.words import count, duration, some

FINISHED = Q(outcome=Attempt.Outcome.FINISHED)


@dataclass(frozen=True)
class Progress:
    rows: list[tuple[str, str]]
    notes: list[str]
    by_condition: dict[str, Tally]
    #: What the tallies count.
    unit: str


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
    figures = forecast(study)
    owed = figures.debts
    unpaid = {due.attempt.participant_id for due in owed.due}
    unpaid |= {attempt.participant_id for attempt, *_ in owed.waiting}
    spent = f"{study.money(figures.spent)} of {study.money(study.rules.pay.budget)}"
    if figures.on_pilots:
        spent += f", with {study.money(figures.on_pilots)} for piloting"
    if figures.unconfirmed:
        spent += f", with {study.money(figures.unconfirmed)} sent but not confirmed"
    by_condition, unit = tallies(study), "annotations" if terms.has_annotations else "trials"
    total = in_all(by_condition)
    rows = [
        ("State", study.design.state + (" on this server" if study.platform.pays else "")),
        (
            "Sittings",
            f"{filled:,} of {terms.sittings:,} filled, {attempts['working']:,} in progress",
        ),
        (f"Usable {unit}", f"{total.usable:,} of {total.target:,}"),
        ("Not usable", f"{total.left_out.total():,} ({total.causes})" if total.left_out else "0"),
        ("People", f"{attempts['people']:,}"),
        (
            "Attempts",
            "{finished:,} finished, {stopped:,} stopped, {lapsed:,} expired".format(**attempts),
        ),
        ("Spent", spent),
        ("Unpaid", f"{study.money(owed.total)}, to {count(len(unpaid), 'person', 'people')}"),
        ("At most", f"{study.money(figures.at_most)} in the end, with fees"),
    ]
    if study.platform.pays:
        rows.insert(1, (study.platform.title, last_seen(study)))
    notes = failure_notes() + recruiting_advice(study, figures) + over_budget(study, figures)
    notes += withdrawals(study) + unpaid_texts() + dated(study, loose_ends(study, owed))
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
    return Progress(rows, notes, by_condition, unit)


def unpaid_texts() -> list[str]:
    """Name the people whose last text came after their time, when the budget had no room for it."""
    late = Attempt.objects.filter(outcome=Attempt.Outcome.OUT_OF_TIME).order_by("pk")
    names = [attempt.participant.pseudonym for attempt in late if has_unpaid_text(attempt)]
    if not names:
        return []
    return [
        f"{count(len(names), 'person', 'people')} finished a last text after their time, which the "
        f"budget had no room for ({some(names)}). It is exported, but `pay` does not pay for it. "
        "They were told that they can write to you."
    ]
