"""Reading postings from the platform, and storing the state that it last showed for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.utils import timezone

import hits
from hits import PostingState, Refused, Status, Submission
from studyapp.design.published import Published
from studyapp.models import Attempt, Posting
from studyapp.money.places import FURTHER, WHOLE_STUDY
from studyapp.words import count, duration, some

State = Posting.State
OUR_KEY = re.compile(rf"({WHOLE_STUDY}|\d+)({re.escape(FURTHER)}\d+)?")
UNAMBIGUOUS = {PostingState.DRAFT: State.DRAFT, PostingState.OPEN: State.OPEN}


def find_postings(study: Published) -> list[hits.Posting]:
    """Read the study's postings from the platform. One that it no longer shows is an error."""
    platform, known = study.platform, dict(Posting.objects.values_list("key", "platform_id"))
    # Search by name too, for a posting that a killed `publish` made but never stored. OUR_KEY
    # leaves out copies made on the site, whose names have more after ours.
    found = [p for p in platform.postings(study.offer, known) if OUR_KEY.fullmatch(p.key)]
    missing = set(known.values()) - {posting.id for posting in found}
    if missing and not Attempt.objects.exists():
        # A draft can be deleted on the site, and has cost nothing.
        drafts = Posting.objects.filter(platform_id__in=missing, state=State.DRAFT)
        if drafts.delete()[0]:
            return find_postings(study)
    if missing:
        raise Refused(
            f"{platform.title} cannot find {count(len(missing), *platform.posting_names)} "
            f"published from here ({some(sorted(missing))}). Check that your credentials are "
            "those of the account that published it."
        )
    return found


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
        # A full study cannot be paused by hand, so a return did it. Other pauses may be by hand.
        by_itself = before in (State.FULL, State.PAUSED_BY_RETURN)
        return State.PAUSED_BY_RETURN if by_itself else State.PAUSED
    if handed_in + posting.unlisted >= posting.places:
        return State.FULL
    if not study.platform.stop_is_final:
        return State.EXPIRED
    # Read it again: a return between reading the study and its submissions looks like a stop.
    again = study.platform.postings(study.offer, {posting.key: posting.id})
    return State.STOPPED if any(p.state == PostingState.ENDED for p in again) else State.FULL


def last_seen(study: Published) -> str:
    """Describe the postings, such as "2 HITs open, 1 HIT full, as of 5 minutes ago"."""
    postings = list(Posting.objects.all())
    if not (age := age_of_news()):
        return "not read yet; `secondguess sync` reads it"
    states = Counter(posting.state for posting in postings)
    shown = postings[0].state
    if study.platform.posts_each_list:
        names = study.platform.posting_names
        shown = ", ".join(f"{count(number, *names)} {state}" for state, number in states.items())
    return f"{shown}, as of {age} ago; `secondguess sync` reads it again"


def dated(study: Published, notes: list[str]) -> list[str]:
    """Prefix each note with the age of our last reading of the platform."""
    if not (age := age_of_news()):
        return notes
    return [f"By {study.platform.title}'s record of {age} ago: {note}" for note in notes]


def age_of_news() -> str:
    """Return how long ago the postings were read, or "" if one never was."""
    seen = list(Posting.objects.values_list("seen_at", flat=True))
    times = [time for time in seen if time]
    return time_since(min(times)) if times and len(times) == len(seen) else ""


def time_since(moment: datetime) -> str:
    return duration(max((timezone.now() - moment).total_seconds(), 0))
