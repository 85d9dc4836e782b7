"""What has to be opened on the platform for every sitting to be filled."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.models import Attempt, FrozenDesign, Posting, Sitting
from studyapp.money.budget import sittings_held_back
from studyapp.money.owed import UNDECIDED

State = Posting.State
#: The key of a posting that offers every list.
WHOLE_STUDY = "all"
#: In the key "3+1", separates list 3 from the number of a further posting for it. One is needed
#: where a posting cannot grow.
FURTHER = "+"


@dataclass(frozen=True)
class Opening:
    """One posting to be created, given more places or resumed."""

    key: str
    #: How many places it has in all once this is done.
    places: int
    posting: Posting | None = None

    @property
    def added(self) -> int:
        is_new = self.posting is None or self.posting.state == State.DRAFT
        return self.places - (self.posting.places if self.posting and not is_new else 0)

    @property
    def offered(self) -> int:
        """The number of places that people cannot take now, but can after this opening."""
        return self.places - (self.posting.most_rewards if self.posting else 0)

    @property
    def unfunded(self) -> int:
        """The number of places that need new funds. An open or paused posting's are funded."""
        is_paused = self.posting and self.posting.state in (State.PAUSED, State.PAUSED_BY_RETURN)
        return self.added if is_paused else self.offered


def first_openings(terms: Terms, places: Counter[int | None]) -> list[Opening]:
    """List the postings that offer these places, counted as by `unfilled_by_list`."""
    if not terms.platform.pays:
        return []
    lists: Iterable[int | None] = range(terms.lists) if terms.platform.posts_each_list else [None]
    return [
        Opening(WHOLE_STUDY if number is None else str(number), places[number])
        for number in lists
        if places[number]
    ]


def open_sittings(places: int) -> None:
    """Stop holding back the sittings that bring the open ones up to `places`."""
    Sitting.objects.filter(opens_at__lte=places).update(opens_at=None)


def publish_command(study: Published, *, opens_the_rest: bool = False) -> str:
    """Return the command that goes on recruiting. It opens no more sittings unless asked to."""
    held_back = 0 if opens_the_rest else sittings_held_back()
    places = f" --places {study.terms.sittings - held_back}" if held_back else ""
    reopen = " --reopen" if study.design.state == FrozenDesign.State.CLOSED else ""
    return f"secondguess publish{places}{reopen} --yes"


def unfilled_by_list() -> Counter[int | None]:
    """Count the open, unfilled sittings of each list and, under None, of all lists together."""
    unfilled = Sitting.objects.filter(is_filled=False, opens_at=None)
    counts = dict(unfilled.values_list("list_number").annotate(Count("pk")))
    return Counter(counts | {None: sum(counts.values())})


def used_places(study: Published) -> Counter[str]:
    """Count, for each posting, the places that can bring no further finisher.

    Asking someone to return a submission frees nothing until they do.
    """
    allowed = timedelta(minutes=study.platform.minutes_allowed(study.offer) or 0)
    about_to_hand_in = Q(outcome=Attempt.Outcome.FINISHED, started_at__gt=timezone.now() - allowed)
    used = Attempt.objects.filter(~Q(platform_status__in=UNDECIDED) | about_to_hand_in)
    used = used.exclude(platform_status__in=study.platform.place_given_up)
    strays = Counter(dict(Posting.objects.values_list("platform_id", "taken_by_strays")))
    return strays + Counter(used.values_list("posting_id", flat=True))


def needed_openings(study: Published) -> list[Opening]:
    """List the openings that would fill every open sitting, by the postings as last read."""
    unfilled, used, openings = unfilled_by_list(), used_places(study), []
    by_list = defaultdict(list)
    for posting in Posting.objects.order_by("pk"):
        by_list[posting.key.partition(FURTHER)[0]].append(posting)
    for first in first_openings(study.terms, unfilled):
        if postings := by_list[first.key]:
            openings += openings_for_list(study, postings, used, first.places)
        else:
            openings.append(first)
    return openings


def openings_for_list(
    study: Published, postings: list[Posting], used: Counter[str], left: int
) -> list[Opening]:
    """List the openings that give one list's postings room for `left` more finishers."""
    last = postings[-1]
    lacking = max(left - sum(max(p.places - used[p.platform_id], 0) for p in postings), 0)
    # A stopped study restarts only if it gains a place, so add at least one.
    lacking = max(lacking, last.state == State.STOPPED)
    most = study.platform.most_places(last.places)
    can_grow = most is None or last.places + lacking <= most
    openings = []
    for posting in postings:
        places = posting.places + (lacking if posting is last and can_grow else 0)
        has_room = places > used[posting.platform_id]
        if places > posting.places or (posting.state != State.OPEN and has_room):
            openings.append(Opening(posting.key, places, posting))
    if not can_grow:
        openings.append(Opening(f"{postings[0].key}{FURTHER}{len(postings)}", lacking))
    return openings
