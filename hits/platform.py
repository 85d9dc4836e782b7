"""What a study needs from a recruiting platform. Every amount is in integer cents."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

RETURN_REASON = "You did not complete the study. Any text that you finished is paid as a bonus."


class PlatformError(Exception):
    """A call to a platform failed. The message is fit to show to the researcher."""


class Refused(PlatformError):
    """The platform understood the call and said no: nothing happened."""


class Unavailable(PlatformError):
    """The call was throttled or never sent: nothing happened, and it may work later."""


class OutcomeUnknown(PlatformError):
    """The call may or may not have taken effect: look before repeating it."""


class Pending(OutcomeUnknown):
    """The platform accepted the call, and is still carrying it out."""


class BadArrival(ValueError):
    """An entry URL is incomplete, forged or for another study. Fit to show to the participant."""


class NoSubmission(BadArrival):
    """The platform has no submission for an entry URL, as when a researcher previews a study."""


@dataclass(frozen=True)
class Offer:
    """The work as it is advertised, the same for every posting of a study."""

    study_key: str
    title: str
    description: str
    entry_url: str
    reward: int
    currency: str
    minutes: int
    lease_minutes: int
    completion_code: str
    stop_code: str
    content_warning: str = ""
    sittings_per_person: int | None = 1
    #: What the platform tells someone who hands in the stop code, as it asks for a return.
    return_reason: str = RETURN_REASON
    #: The ids of postings whose people should not be shown this one. Only Prolific can do that.
    earlier_postings: tuple[str, ...] = ()


class PostingState(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    #: Full, stopped or expired. The platforms use one status for these: count the submissions.
    ENDED = "ended"


@dataclass(frozen=True)
class Posting:
    """One HIT or one Prolific study. `key` is ours, and stable; `id` is the platform's."""

    key: str
    id: str
    places: int
    is_open: bool
    state: PostingState = field(default=PostingState.OPEN, compare=False)
    #: People at work whom `submissions` does not list.
    unlisted: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Cost:
    """An amount in cents: what people get as `pay`, and the platform's `fees` on top."""

    pay: int
    fees: int

    @property
    def total(self) -> int:
        """The pay and the fees together."""
        return self.pay + self.fees


@dataclass(frozen=True)
class Balance:
    """The funds in the researcher's account: `amount` in cents of `currency`."""

    amount: int
    currency: str


@dataclass(frozen=True)
class Arrival:
    """Who an entry URL says has come. It is a claim until the platform confirms it."""

    worker: str
    posting_id: str = ""
    submission_id: str = ""
    return_to: str = ""
    is_preview: bool = False


@dataclass(frozen=True)
class HandBack:
    """How the last page returns a participant: a form to post, a link, or only a code."""

    code: str = ""
    url: str = ""
    form: Mapping[str, str] = field(default_factory=dict)


class Status(StrEnum):
    ACTIVE = "active"
    SUBMITTED = "submitted"
    #: Being approved, or in a state that the platform does not document.
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    RETURNED = "returned"
    TIMED_OUT = "timed out"
    OTHER = "other"


@dataclass(frozen=True)
class Submission:
    """The platform's record of one MTurk assignment or Prolific submission."""

    id: str
    posting_id: str
    worker: str
    status: Status
    answers: Mapping[str, str] = field(default_factory=dict)
    return_requested: bool = False


@dataclass(frozen=True)
class Bonus:
    """An extra payment of `amount` cents on one submission. `key` is ours, and stays on a retry."""

    key: str
    posting_id: str
    submission_id: str
    worker: str
    amount: int
    reason: str


class Platform(Protocol):
    """What a study asks of a platform. `Link`, `Prolific` and `MTurk` each implement it."""

    name: str
    #: What participants and researchers call it.
    title: str
    #: What the platform calls a posting, and several.
    posting_names: tuple[str, str]
    #: Tells someone who will not do the work how to free their place.
    give_back_advice: str
    #: Why nothing can be published here at all, if so.
    closure: str
    #: True where `cost` only estimates, and `quoted_fee` has the account's own figure.
    cost_is_estimate: bool
    #: False where the researcher pays people outside secondguess.
    pays: bool
    #: True where someone who stops can be paid less than the whole reward.
    pays_part: bool
    #: True where each list of items is its own posting; otherwise a study has one posting.
    posts_each_list: bool
    #: True where sending the same `Bonus.key` again cannot pay twice.
    bonus_is_repeatable: bool
    #: True where a posting that ended early was stopped by hand, and restarts only by growing.
    stop_is_final: bool
    #: A submission in one of these holds no place.
    place_given_up: tuple[Status, ...]
    #: Origins that may frame the pages, and that the last page may post to.
    frame_ancestors: tuple[str, ...]
    form_actions: tuple[str, ...]

    # These make no network call and need no credentials.

    def cost(self, reward: int, places: int) -> Cost:
        """Return the cost of one posting whose `places` each pay `reward`. See `quoted_fee` too."""

    def bonus_cost(self, amount: int) -> Cost:
        """Return the cost of one bonus of `amount` cents."""

    def hourly_floor(self, currency: str) -> int | None:
        """Return the least hourly pay allowed, in cents of `currency`; None if there is none."""

    def minutes_allowed(self, offer: Offer) -> int | None:
        """Return the minutes allowed for handing in the work of `offer`; None if no limit."""

    def most_places(self, places: int) -> int | None:
        """Return the most that a posting with so many `places` can grow to; None if no limit."""

    def check(self, offer: Offer) -> None:
        """Raise `Refused`, naming the fix, if `offer` cannot be published here."""

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        """Return the `Arrival` that an entry URL's `query` claims, or raise `BadArrival`."""

    def hand_back(self, offer: Offer, arrival: Arrival, *, finished: bool) -> HandBack:
        """Return the way back from `offer` for `arrival`, who has `finished` or stopped partway."""

    # These may call the platform, and raise a `PlatformError`.

    def confirm(self, arrival: Arrival) -> None:
        """Raise `BadArrival` if the platform does not know `arrival` as it is claimed."""

    def check_access(self) -> None:
        """Raise a `PlatformError`, without delay, unless this process's credentials work."""

    def balance(self) -> Balance | None:
        """Return the account's available funds, or None where they cannot be known."""

    def quoted_fee(self, amount: int) -> int | None:
        """Return the account's fee and tax on paying `amount`; None where `cost` is exact."""

    def postings(self, offer: Offer, known: Mapping[str, str] | None = None) -> list[Posting]:
        """List every posting that the platform holds for the study of `offer`, drafts included.

        `known` maps our keys to the ids that we have stored, so that one which was renamed is still
        found.
        """

    def create(self, offer: Offer, key: str, places: int) -> Posting:
        """Make and return a posting of `offer` with so many `places`, under our `key`.

        It is a draft where the platform has drafts. Call `postings` first, in case it exists.
        """

    def open(self, posting: Posting) -> None:
        """Publish `posting` if it is a draft, or resume it if paused; otherwise do nothing."""

    def refill(self, posting: Posting) -> None:
        """Offer the places of `posting` that were given back, unless it was stopped early."""

    def add_places(self, posting: Posting, total: int) -> None:
        """Raise the number of places of `posting` to `total`. Repeating it adds nothing."""

    def pause(self, posting: Posting) -> None:
        """Stop offering `posting` until `open` resumes it."""

    def close(self, posting: Posting) -> None:
        """Stop recruiting for `posting`. People at work can still finish. Repeating it is safe."""

    def submissions(self, posting_id: str) -> list[Submission]:
        """List the submissions that the platform shows for the posting `posting_id`."""

    def approve(self, submission_id: str) -> None:
        """Pay the reward for `submission_id`. Return only once the platform shows it approved."""

    def request_return(self, submission_id: str, reason: str) -> None:
        """Ask the person to return `submission_id`, and show them `reason`."""

    def send_bonus(self, bonus: Bonus, before_paying: Callable[[Cost], None] | None = None) -> None:
        """Send `bonus` once. Only `OutcomeUnknown` leaves open whether money moved.

        `before_paying` is told what the platform will charge, and may raise to call it off.
        """

    def bonuses_paid(self, posting_id: str, submission_id: str) -> list[int]:
        """List the cents of each bonus shown for `submission_id` in the posting `posting_id`."""
