"""How many places each posting needs for every sitting to be filled."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Count, F, Q

from hits import Status, Submission
from studyapp.design.terms import Terms
from studyapp.models import Attempt, Posting
from studyapp.recruiting.sync import WHOLE_STUDY
from studyapp.worker import leases


def planned_places(terms: Terms) -> dict[str, int]:
    if not terms.platform.pays:
        return {}
    keys = map(str, range(terms.lists)) if terms.platform.posts_each_list else [WHOLE_STUDY]
    return dict.fromkeys(keys, terms.places_per_posting)


def wanted_places(terms: Terms, submissions: Sequence[Submission]) -> dict[str, int]:
    """More than planned where a submission used up a place and filled no sitting."""
    used = Counter(
        s.posting_id
        for s in submissions
        if s.status == Status.APPROVED or (s.status == Status.SUBMITTED and not s.return_requested)
    )
    about_to_submit = Attempt.objects.filter(
        Q(platform_status__in=["", Status.ACTIVE]),
        outcome=Attempt.Outcome.FINISHED,
        expires_at__gt=F("ended_at"),
    )
    used.update(about_to_submit.values_list("posting_id", flat=True))
    unfilled = Counter(
        dict(leases.unfilled().order_by().values_list("list_number").annotate(Count("pk")))
    )
    wanted = planned_places(terms)
    for posting in Posting.objects.all():
        left = unfilled.total() if posting.list_number is None else unfilled[posting.list_number]
        needed = used[posting.platform_id] + left if left else 0
        wanted[posting.key] = max(posting.places, needed)
    return wanted
