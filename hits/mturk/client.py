"""Amazon Mechanical Turk through boto3. The service has closed, so this needs a stand-in."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from hits import retry
from hits.addresses import origin
from hits.amounts import amount, cents, percent_of
from hits.mturk import hit
from hits.mturk.answers import read_answers
from hits.mturk.api import CLOSED, Api, RequestError
from hits.mturk.arrival import read_arrival
from hits.platform import (
    Arrival,
    BadArrival,
    Balance,
    Bonus,
    Cost,
    HandBack,
    Offer,
    OutcomeUnknown,
    Posting,
    PostingState,
    Refused,
    Status,
    Submission,
)

STATUSES = {"Submitted": Status.SUBMITTED, "Approved": Status.APPROVED, "Rejected": Status.REJECTED}


class MTurk:
    """The `Platform` for Mechanical Turk, whose API is that of the stand-in at `endpoint_url`.

    `worker_site` is the only origin that may frame the pages and receive the work. A HIT is listed
    under `keywords` for `lifetime_days`. It is open to workers in `countries`, or anywhere if that
    is empty, who have `min_approved` HITs and `min_approval_rate` percent approved.
    """

    name = "mturk"
    title = "Amazon Mechanical Turk"
    posting_names = ("HIT", "HITs")
    give_back_advice = "Please return this HIT. Returning it does not lower your approval rate."
    cost_is_estimate = False
    pays = True
    pays_part = False
    posts_each_list = True
    bonus_is_repeatable = True
    stop_is_final = False
    place_given_up: tuple[Status, ...] = (Status.RETURNED, Status.TIMED_OUT)

    def __init__(
        self,
        endpoint_url: str | None = None,
        *,
        worker_site: str | None = None,
        keywords: str = "reading, text, research, survey",
        countries: Sequence[str] = (),
        min_approval_rate: int = 95,
        min_approved: int = 100,
        lifetime_days: int = 7,
    ) -> None:
        self._endpoint_origin = origin(endpoint_url) if endpoint_url else ""
        self.closure = "" if endpoint_url else CLOSED
        self._site = origin(worker_site) if worker_site else self._endpoint_origin
        self.frame_ancestors: tuple[str, ...] = (self._site,) if self._site else ()
        self.form_actions: tuple[str, ...] = self.frame_ancestors
        self._api = Api(endpoint_url)
        codes = tuple(country.upper() for country in countries)
        self._terms = hit.Terms(keywords, codes, min_approval_rate, min_approved, lifetime_days)
        self._hit_types: dict[Offer, str] = {}
        self._found_hits: set[str] = set()

    def cost(self, reward: int, places: int) -> Cost:
        fee = max(1, percent_of(reward, 40 if places >= 10 else 20))
        return Cost(reward * places, fee * places)

    def bonus_cost(self, amount: int) -> Cost:
        return self.cost(amount, 1) if amount else Cost(0, 0)

    def hourly_floor(self, currency: str) -> int | None:
        return None

    def minutes_allowed(self, offer: Offer) -> int | None:
        return offer.lease_minutes

    def most_places(self, places: int) -> int | None:
        """Return 9 for fewer than 10 `places`, since a HIT cannot grow into the higher fee."""
        return 9 if places < 10 else None

    def check(self, offer: Offer) -> None:
        if self.closure:
            raise Refused(self.closure)
        hit.check(offer, self._terms)

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        return read_arrival(query, self._site)

    def hand_back(self, offer: Offer, arrival: Arrival, *, finished: bool) -> HandBack:
        """Return the form that submits the HIT, also for a stop: MTurk cannot pay on a return."""
        code = offer.completion_code if finished else offer.stop_code
        return HandBack(
            url=f"{self._site}/mturk/externalSubmit",
            form={"assignmentId": arrival.submission_id, "code": code},
        )

    def confirm(self, arrival: Arrival) -> None:
        """Check the HIT of `arrival`, and its assignment once the API shows that as submitted."""
        hit_id = arrival.posting_id
        if hit_id not in self._found_hits and self._find("get_hit", HITId=hit_id) is None:
            raise BadArrival("Mechanical Turk does not know this HIT. Please open it from there.")
        self._found_hits.add(hit_id)
        if arrival.is_preview:
            return
        if found := self._find("get_assignment", AssignmentId=arrival.submission_id):
            owner = found["Assignment"]["HITId"], found["Assignment"]["WorkerId"]
            if owner != (arrival.posting_id, arrival.worker):
                raise BadArrival("This assignment has been submitted by someone else.")

    def check_access(self) -> None:
        self._api.read("get_account_balance", hurried=True)

    def quoted_fee(self, amount: int) -> int | None:
        return None

    def balance(self) -> Balance | None:
        return Balance(cents(self._api.read("get_account_balance")["AvailableBalance"]), "USD")

    def postings(self, offer: Offer, known: Mapping[str, str] | None = None) -> list[Posting]:
        """List the HITs of `offer` by their annotation. It cannot change, so `known` is unused."""
        prefix = _annotation(offer, "")
        return [
            _posting(row["RequesterAnnotation"].removeprefix(prefix), row)
            for row in self._api.rows("list_hits", "HITs")
            if row.get("RequesterAnnotation", "").startswith(prefix)
        ]

    def create(self, offer: Offer, key: str, places: int) -> Posting:
        self.check(offer)
        if offer not in self._hit_types:
            reply = self._api.read("create_hit_type", **hit.hit_type(offer, self._terms))
            self._hit_types[offer] = reply["HITTypeId"]

        def attempt() -> Posting:
            try:
                reply = self._api.call(
                    "create_hit_with_hit_type",
                    HITTypeId=self._hit_types[offer],
                    MaxAssignments=places,
                    LifetimeInSeconds=self._terms.lifetime_days * hit.DAY,
                    Question=hit.question(offer),
                    RequesterAnnotation=_annotation(offer, key),
                    UniqueRequestToken=_token("hit", offer.study_key, key),
                )
            except RequestError as error:
                if not error.mentions("hit already exists"):
                    raise
                for posting in self.postings(offer):
                    if posting.key == key:
                        return posting
                raise OutcomeUnknown(f"{error}, but it is not listed yet.") from error
            return _posting(key, reply["HIT"])

        return retry.write(attempt, repeatable=True)

    def open(self, posting: Posting) -> None:
        row, now = self._hit(posting)
        if row["Expiration"] <= now and len(self.submissions(posting.id)) < row["MaxAssignments"]:
            self._ensure(
                lambda: self._hit(posting)[0]["Expiration"] > now,
                "update_expiration_for_hit",
                HITId=posting.id,
                ExpireAt=now + timedelta(days=self._terms.lifetime_days),
            )

    def refill(self, posting: Posting) -> None:
        """Do nothing: MTurk reopens a returned place by itself."""

    def add_places(self, posting: Posting, total: int) -> None:
        if (more := total - self._hit(posting)[0]["MaxAssignments"]) > 0:
            self._ensure(
                lambda: self._hit(posting)[0]["MaxAssignments"] >= total,
                "create_additional_assignments_for_hit",
                HITId=posting.id,
                NumberOfAdditionalAssignments=more,
                UniqueRequestToken=_token("places", posting.id, str(total)),
            )

    def pause(self, posting: Posting) -> None:
        self.close(posting)

    def close(self, posting: Posting) -> None:
        row, now = self._hit(posting)
        if row["Expiration"] > now:
            self._ensure(
                lambda: self._hit(posting)[0]["Expiration"] < row["Expiration"],
                "update_expiration_for_hit",
                HITId=posting.id,
                ExpireAt=now - timedelta(days=1),
            )

    def submissions(self, posting_id: str) -> list[Submission]:
        rows = self._api.rows("list_assignments_for_hit", "Assignments", HITId=posting_id)
        return [_submission(row) for row in rows]

    def approve(self, submission_id: str) -> None:
        def is_approved() -> bool:
            reply = self._api.read("get_assignment", AssignmentId=submission_id)
            return reply["Assignment"]["AssignmentStatus"] == "Approved"

        self._ensure(is_approved, "approve_assignment", AssignmentId=submission_id)

    def request_return(self, submission_id: str, reason: str) -> None:
        reply = "On MTurk a submitted assignment cannot be returned: approve it instead."
        raise Refused(reply if self._endpoint_origin else CLOSED)

    def send_bonus(self, bonus: Bonus, before_paying: Callable[[Cost], None] | None = None) -> None:
        token = _token("bonus", bonus.submission_id, bonus.worker, bonus.key)
        # MTurk does not say how long it remembers a token, but it keeps the reason for good.
        mark = f"(ref {token[:12]})"

        def is_paid() -> bool:
            return any(mark in row.get("Reason", "") for row in self._bonuses(bonus.submission_id))

        if before_paying:
            before_paying(self.bonus_cost(bonus.amount))
        if not is_paid():
            self._ensure(
                is_paid,
                "send_bonus",
                WorkerId=bonus.worker,
                AssignmentId=bonus.submission_id,
                BonusAmount=amount(bonus.amount),
                Reason=f"{bonus.reason} {mark}",
                UniqueRequestToken=token,
            )

    def bonuses_paid(self, posting_id: str, submission_id: str) -> list[int]:
        return [cents(row["BonusAmount"]) for row in self._bonuses(submission_id)]

    def _bonuses(self, assignment: str) -> list[dict[str, Any]]:
        return list(self._api.rows("list_bonus_payments", "BonusPayments", AssignmentId=assignment))

    def _hit(self, posting: Posting) -> tuple[dict[str, Any], datetime]:
        """Return the HIT, and the present time by MTurk's clock, which is what expires it."""
        reply = self._api.read("get_hit", HITId=posting.id)
        date = reply["ResponseMetadata"]["HTTPHeaders"].get("date")
        return reply["HIT"], parsedate_to_datetime(date) if date else datetime.now(UTC)

    def _find(self, operation: str, **parameters: str) -> dict[str, Any] | None:
        try:
            return self._api.read(operation, hurried=True, **parameters)
        except RequestError as error:
            if error.mentions("does not exist"):
                return None
            raise

    def _ensure(self, is_done: Callable[[], bool], operation: str, **parameters: Any) -> None:
        """Make a call, and if it is refused, ask `is_done`: no error code marks a repeat."""

        def attempt() -> None:
            try:
                self._api.call(operation, **parameters)
            except RequestError as error:
                if is_done():
                    return
                if error.mentions("duplicate", "already", "token"):
                    raise OutcomeUnknown(f"{error}, but the result does not show yet.") from error
                raise

        retry.write(attempt, repeatable=True)


def _token(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _annotation(offer: Offer, key: str) -> str:
    return f"secondguess {json.dumps(offer.study_key)} {key}"


def _posting(key: str, row: dict[str, Any]) -> Posting:
    is_open = row["HITStatus"] == "Assignable"
    state = PostingState.OPEN if is_open else PostingState.ENDED
    at_work = row.get("NumberOfAssignmentsPending", 0)
    return Posting(key, row["HITId"], row["MaxAssignments"], is_open, state, at_work)


def _submission(row: dict[str, Any]) -> Submission:
    try:
        answers = read_answers(row.get("Answer", ""))
    except ValueError:
        # A worker controls this text, and must not be able to block everyone else's payment.
        answers = {}
    status = STATUSES.get(row["AssignmentStatus"], Status.OTHER)
    return Submission(row["AssignmentId"], row["HITId"], row["WorkerId"], status, answers)
