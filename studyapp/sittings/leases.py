"""Holding, filling and freeing sittings. Each change is one conditional UPDATE."""

from datetime import datetime

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from hits import Status
from studyapp.models import NEVER, Attempt, FrozenDesign, Sitting


def unfilled() -> QuerySet[Sitting]:
    # Places never held go first, which gives someone who is late longer to finish.
    return Sitting.objects.filter(is_filled=False).order_by("held_until", "pk")


def free() -> QuerySet[Sitting]:
    return unfilled().filter(held_until__lte=timezone.now(), opens_at=None)


def take(sittings: QuerySet[Sitting], *, wait: bool = False, **changes: object) -> Sitting | None:
    """Change the first of these free sittings that nobody else takes first, in a transaction."""
    while sitting := sittings.select_for_update(skip_locked=not wait, no_key=True).first():
        unchanged = {"pk": sitting.pk, "is_filled": False, "held_until": sitting.held_until}
        if Sitting.objects.filter(**unchanged).update(**changes):
            return sitting
    return None


def extend(attempt: Attempt, until: datetime) -> bool:
    return bool(unfilled().filter(holder=attempt).update(held_until=until))


def fill(attempt: Attempt) -> bool:
    """Count a finished attempt in its own place, or else in a free one for the same items."""
    if unfilled().filter(holder=attempt).update(is_filled=True):
        return True
    same_items = free().filter(cell=attempt.sitting.cell)
    return take(same_items, wait=True, is_filled=True, holder=attempt) is not None


def release(attempts: QuerySet[Attempt]) -> None:
    now = timezone.now()
    attempts.filter(ended_at=None, expires_at__gt=now).update(expires_at=now)
    unfilled().filter(holder__in=attempts).update(holder=None, held_until=NEVER)


def reopen(attempt: Attempt) -> None:
    """Free the sitting that this attempt holds or has filled."""
    Sitting.objects.filter(holder=attempt).update(is_filled=False, holder=None, held_until=NEVER)


def note_status(attempt: Attempt, status: Status) -> None:
    """Store the platform's word. Whoever it no longer shows at work holds no place."""
    # An approval is final, so an older results file cannot undo it.
    if attempt.platform_status not in (status, Status.APPROVED):
        with transaction.atomic():
            same = Attempt.objects.filter(pk=attempt.pk)
            same.update(platform_status=status)
            # One that has ended has filled its place or given it up already.
            if status != Status.ACTIVE and not attempt.ended_at:
                release(same)


def in_emptiest_conditions(
    sittings: QuerySet[Sitting], among: QuerySet[Sitting]
) -> QuerySet[Sitting]:
    """Keep the `sittings` whose group has the most free ones `among`, so the fewest taken."""
    # Held until the caller has taken its sitting, or two arrivals would choose by one count.
    FrozenDesign.objects.select_for_update(no_key=True).first()
    open_to_them = sittings.order_by().values("condition")
    counts = dict(
        among.filter(condition__in=open_to_them)
        .order_by()
        .values_list("condition")
        .annotate(Count("pk"))
    )
    most = max(counts.values(), default=0)
    return sittings.filter(condition__in=[name for name in counts if counts[name] == most])
