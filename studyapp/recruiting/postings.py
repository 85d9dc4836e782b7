"""What the platform last said of each posting."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

import hits
from hits import PostingState, Status, Submission
from studyapp.design.published import Published
from studyapp.models import Attempt, Posting
from studyapp.words import count, duration

State = Posting.State
WHOLE_STUDY = "all"
#: Between a list's number and the count of its earlier postings, where one could grow no more.
FURTHER = "+"
UNAMBIGUOUS = {PostingState.DRAFT: State.DRAFT, PostingState.OPEN: State.OPEN}


def store(posting: hits.Posting, **facts: object) -> None:
    number = None if posting.key == WHOLE_STUDY else int(posting.key.partition(FURTHER)[0])
    facts |= {"platform_id": posting.id, "list_number": number, "places": posting.places}
    Posting.objects.update_or_create(key=posting.key, defaults=facts)


def note_states(
    study: Published, postings: Sequence[hits.Posting], submissions: Sequence[Submission]
) -> None:
    ours = set(Attempt.objects.values_list("submission_id", "participant__worker"))
    before = dict(Posting.objects.values_list("key", "state"))
    holding, facts = defaultdict(list), {}
    for submission in submissions:
        if submission.status not in study.platform.place_given_up:
            holding[submission.posting_id].append(submission)
    for posting in postings:
        held = holding[posting.id]
        handed_in = [s for s in held if s.status != Status.ACTIVE]
        facts[posting] = {
            "state": state_of(study, posting, len(handed_in), before.get(posting.key, "")),
            "taken": len(held) + posting.unlisted,
            "taken_by_strays": sum((s.id, s.worker) not in ours for s in handed_in),
        }
    with transaction.atomic():
        for posting in postings:
            store(posting, seen_at=timezone.now(), **facts[posting])


def state_of(study: Published, posting: hits.Posting, handed_in: int, before: str) -> State:
    if posting.state in UNAMBIGUOUS:
        return UNAMBIGUOUS[posting.state]
    if posting.state == PostingState.PAUSED:
        # A full study cannot be paused by hand. Any other pause may be the researcher's.
        by_itself = before in (State.FULL, State.PAUSED_BY_RETURN)
        return State.PAUSED_BY_RETURN if by_itself else State.PAUSED
    if handed_in + posting.unlisted >= posting.places:
        return State.FULL
    if not study.platform.stop_is_final:
        return State.EXPIRED
    # A return between reading the study and its submissions would pass for a stop.
    now = next(p for p in study.platform.postings(study.offer) if p.id == posting.id)
    return State.STOPPED if now.state == PostingState.ENDED else State.FULL


def last_seen(study: Published) -> str:
    """Such as "2 HITs open, 1 full, as of 5 minutes ago"."""
    postings = list(Posting.objects.all())
    times = [posting.seen_at for posting in postings if posting.seen_at]
    if not postings or len(times) < len(postings):
        return "not read yet; `secondguess sync` reads it"
    states = Counter(posting.state for posting in postings)
    shown = postings[0].state
    if study.platform.posts_each_list:
        names = study.platform.posting_names
        shown = ", ".join(f"{count(number, *names)} {state}" for state, number in states.items())
    age = duration(max((timezone.now() - min(times)).total_seconds(), 0))
    return f"{shown}, as of {age} ago; `secondguess sync` reads it again"
