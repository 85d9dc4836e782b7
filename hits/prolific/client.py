"""Prolific, through its REST API."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from hits import retry
from hits.addresses import origin
from hits.amounts import amount, percent_of
from hits.platform import (
    Arrival,
    BadArrival,
    Balance,
    Bonus,
    Cost,
    HandBack,
    NoSubmission,
    Offer,
    OutcomeUnknown,
    Pending,
    Posting,
    PostingState,
    Refused,
    Status,
    Submission,
    Unavailable,
)
from hits.prolific import draft
from hits.prolific.api import LIVE, Api, ClientError
from hits.prolific.filters import Filters, resolve

LIVE_SITE = "https://app.prolific.com"
ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
STATUSES = {
    "RESERVED": Status.ACTIVE,
    "ACTIVE": Status.ACTIVE,
    "AWAITING REVIEW": Status.SUBMITTED,
    "APPROVED": Status.APPROVED,
    "REJECTED": Status.REJECTED,
    "RETURNED": Status.RETURNED,
    "TIMED-OUT": Status.TIMED_OUT,
    "PARTIALLY APPROVED": Status.OTHER,
    "SCREENED OUT": Status.OTHER,
}
STUDY_STATES = {
    "UNPUBLISHED": PostingState.DRAFT,
    "SCHEDULED": PostingState.DRAFT,
    "PAUSED": PostingState.PAUSED,
    "AWAITING REVIEW": PostingState.ENDED,
    "COMPLETED": PostingState.ENDED,
}
PLACE_GIVEN_UP = (Status.RETURNED, Status.TIMED_OUT, Status.REJECTED)
GIVEN_UP = (
    "Prolific shows this submission as returned, timed out or rejected, so it cannot be paid."
)
UNKNOWN_LINK = "Prolific does not know this link. Please open the study from there."


class Prolific:
    """The token comes from PROLIFIC_API_TOKEN. A stand-in on loopback is never sent it."""

    name = "prolific"
    title = "Prolific"
    posting_names = ("study", "studies")
    give_back_advice = "Please go back to Prolific and return this study. That is not a rejection."
    closure = ""
    cost_is_estimate = True
    pays = True
    pays_part = True
    posts_each_list = False
    bonus_is_repeatable = False
    stop_is_final = True
    place_given_up: tuple[Status, ...] = PLACE_GIVEN_UP
    frame_ancestors: tuple[str, ...] = ()
    form_actions: tuple[str, ...] = ()

    def __init__(
        self,
        endpoint_url: str | None = None,
        *,
        site_url: str | None = None,
        project: str | None = None,
        filters: Filters | None = None,
        fee_percent: Decimal = Decimal("33.3"),
        devices: Sequence[str] = (),
    ) -> None:
        self._api = Api(endpoint_url)
        self._is_live = self._api.origin == LIVE
        self._site = origin(site_url or (LIVE_SITE if self._is_live else self._api.origin))
        self._project = project
        self._filters = filters or {}
        self._fee_percent = Decimal(str(fee_percent))
        self._devices = list(devices)

    def cost(self, reward: int, places: int) -> Cost:
        """An estimate from `fee_percent`, with the larger of the fee's two roundings."""
        fees = percent_of(reward, self._fee_percent) * places
        return Cost(reward * places, max(fees, percent_of(reward * places, self._fee_percent)))

    def bonus_cost(self, amount: int) -> Cost:
        return self.cost(amount, 1)

    def hourly_floor(self, currency: str) -> int | None:
        return draft.HOURLY_FLOORS.get(currency)

    def minutes_allowed(self, offer: Offer) -> int | None:
        return draft.minutes_allowed(offer)

    def most_places(self, places: int) -> int | None:
        return None

    def check(self, offer: Offer) -> None:
        draft.check(offer, is_live=self._is_live)
        if unknown := set(self._devices) - {"desktop", "tablet", "mobile"}:
            raise Refused(f"Prolific's devices are desktop, tablet and mobile, not {min(unknown)}.")

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        ids = [query.get(name, "") for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")]
        if not all(map(ID.fullmatch, ids)):
            raise NoSubmission("This link is incomplete. Please open the study from Prolific.")
        return Arrival(worker=ids[0], posting_id=ids[1], submission_id=ids[2])

    def hand_back(self, offer: Offer, arrival: Arrival, *, finished: bool) -> HandBack:
        code = offer.completion_code if finished else offer.stop_code
        return HandBack(code, f"{self._site}/submissions/complete?cc={quote(code, safe='')}")

    def confirm(self, arrival: Arrival) -> None:
        try:
            row = self._api.get_at_once(_path("submissions", arrival.submission_id))
        except ClientError as error:
            # The specification gives 400 for an unknown id. A 403 is about our token.
            if error.status not in (400, 404):
                raise
            raise NoSubmission(UNKNOWN_LINK) from error
        studies = row.get("study_id"), row.get("parent_study_id")
        is_theirs = row.get("participant", arrival.worker) == arrival.worker
        if arrival.posting_id not in studies or not is_theirs:
            raise BadArrival(UNKNOWN_LINK)
        if _status(row) in PLACE_GIVEN_UP:
            raise BadArrival(GIVEN_UP)

    def check_access(self) -> None:
        self._api.get_at_once(_path("projects", self._project) if self._project else "users/me/")

    def quoted_fee(self, amount: int) -> int:
        body = {"reward": amount, "total_available_places": 1}
        reply = retry.read(lambda: self._api.call("POST", "study-cost-calculator/", body))
        return _whole_cents(reply["total_cost"]) - amount

    def balance(self) -> Balance | None:
        """None if there are several workspaces and no `project` to say which one pays."""
        workspace = self._workspace()
        return self._funds(workspace) if workspace else None

    def postings(self, offer: Offer) -> list[Posting]:
        prefix = draft.internal_name(offer, "")
        return [
            _posting(row["internal_name"].removeprefix(prefix), row)
            for row in self._api.rows("studies/")
            if (row.get("internal_name") or "").startswith(prefix)
        ]

    def create(self, offer: Offer, key: str, places: int) -> Posting:
        def existing() -> Posting | None:
            return next((p for p in self.postings(offer) if p.key == key), None)

        self.check(offer)
        if posting := existing():
            return posting
        body = draft.study(offer, key, places) | self._settings(offer)
        try:
            row = retry.write(lambda: self._api.call("POST", "studies/", body), repeatable=False)
        except OutcomeUnknown as unknown:
            try:
                posting = existing()
            except (Unavailable, Refused):
                raise unknown from None
            if posting is None:
                raise
            return posting
        return _posting(key, row)

    def open(self, posting: Posting) -> None:
        study = self._api.get(_path("studies", posting.id))
        if STUDY_STATES.get(study["status"]) == PostingState.ENDED:
            taken = sum(s.status not in PLACE_GIVEN_UP for s in self.submissions(posting.id))
            if taken < study["total_available_places"]:
                raise Refused("Prolific reopens a stopped study only when places are added to it.")
        self._move(posting, {"UNPUBLISHED": "PUBLISH", "PAUSED": "START"})

    def refill(self, posting: Posting) -> None:
        """An active study refills itself. A full one is paused by a return or a rejection."""
        study = self._api.get(_path("studies", posting.id))
        if study["status"] == "PAUSED":
            handed_in = sum(bool(row.get("completed_at")) for row in self._rows(posting.id))
            if handed_in >= study["total_available_places"]:
                self._move(posting, {"PAUSED": "START"})

    def add_places(self, posting: Posting, total: int) -> None:
        path = _path("studies", posting.id)

        def attempt() -> None:
            if self._api.call("GET", path)["total_available_places"] < total:
                self._api.call("PATCH", path, {"total_available_places": total})

        retry.write(attempt, repeatable=True)

    def pause(self, posting: Posting) -> None:
        self._move(posting, {"ACTIVE": "PAUSE", "PUBLISHING": None})

    def close(self, posting: Posting) -> None:
        actions = {"ACTIVE": "STOP", "PAUSED": "STOP", "SCHEDULED": "CANCEL_PUBLISH"}
        self._move(posting, {**actions, "PUBLISHING": None})

    def submissions(self, posting_id: str) -> list[Submission]:
        return [_submission(posting_id, row) for row in self._rows(posting_id)]

    def approve(self, submission_id: str) -> None:
        path = _path("submissions", submission_id)

        def attempt() -> dict[str, Any]:
            row = self._api.call("GET", path)
            if row["status"] == "AWAITING REVIEW":
                return self._api.call("POST", f"{path}transition/", {"action": "APPROVE"})
            if _status(row) not in (Status.APPROVED, Status.PENDING):
                raise Refused(
                    f"Prolific shows submission {submission_id} as {row['status']}, not awaiting "
                    "review."
                )
            return row

        if _status(retry.write(attempt, repeatable=True)) != Status.APPROVED:
            raise Pending(f"Prolific is still approving {submission_id}.")

    def request_return(self, submission_id: str, reason: str) -> None:
        path = _path("submissions", submission_id)

        def attempt() -> None:
            row = self._api.call("GET", path)
            if not row.get("return_requested") and row["status"] != "RETURNED":
                body = {"request_return_reasons": [reason]}
                self._api.call("POST", f"{path}request-return/", body)

        retry.write(attempt, repeatable=True)

    def send_bonus(self, bonus: Bonus, before_paying: Callable[[Cost], None] | None = None) -> None:
        if not ID.fullmatch(bonus.submission_id):
            raise Refused(f"{bonus.submission_id!r} is not the id of a Prolific submission.")
        line = f"{bonus.submission_id},{amount(bonus.amount)}"
        body = {"study_id": bonus.posting_id, "csv_bonuses": line}
        # Setting a bonus up moves no money, so a spare one is harmless.
        bulk = retry.read(lambda: self._api.call("POST", "submissions/bonus-payments/", body))
        if bulk.get("amount", bonus.amount) != bonus.amount:
            raise Refused(f"Prolific read {line!r} as {bulk['amount']} cents, so it was not paid.")
        if before_paying:
            before_paying(Cost(bonus.amount, _whole_cents(bulk["total_amount"]) - bonus.amount))
        path = _path("bulk-bonus-payments", bulk["id"]) + "pay/"
        retry.write(lambda: self._api.call("POST", path), repeatable=False)

    def bonuses_paid(self, posting_id: str, submission_id: str) -> list[int]:
        """Prolific pays within minutes, so a bonus just sent may not show yet."""
        row = self._api.get(_path("submissions", submission_id))
        return [round(paid) for paid in row.get("bonus_payments") or []]

    def _rows(self, posting_id: str) -> list[dict[str, Any]]:
        rows = self._api.rows(
            "submissions/", study=posting_id, page=1, page_size=100, ordering="started_at"
        )
        return list({row["id"]: row for row in rows}.values())

    def _workspace(self) -> str | None:
        if self._project:
            return self._api.get(_path("projects", self._project)).get("workspace")
        workspaces = list(self._api.rows("workspaces/"))
        return workspaces[0]["id"] if len(workspaces) == 1 else None

    def _funds(self, workspace: str) -> Balance:
        funds = self._api.get(_path("workspaces", workspace) + "balance/")
        return Balance(funds["available_balance"], funds["currency_code"])

    def _settings(self, offer: Offer) -> dict[str, Any]:
        workspace = self._workspace()
        if workspace is None:
            raise Refused("Set `project` to a Prolific project's id, to say which workspace pays.")
        # The request has no currency: 30 cents would silently become 30 pence.
        if (currency := self._funds(workspace).currency) != offer.currency:
            raise Refused(
                f"Your Prolific workspace pays in {currency}, but the study's currency is "
                f"{offer.currency}. Change the currency and the amounts, or the project."
            )
        listed = self._api.rows("filters/", workspace_id=workspace) if self._filters else ()
        return {
            "filters": resolve(self._filters, listed),
            "device_compatibility": self._devices,
            **({"project": self._project} if self._project else {}),
        }

    def _move(self, posting: Posting, actions: Mapping[str, str | None]) -> None:
        """Take the action listed for the study's status; None means wait for the next status."""
        path = _path("studies", posting.id)

        def attempt() -> None:
            status = self._api.call("GET", path)["status"]
            if status not in actions:
                return
            if actions[status] is None:
                raise Unavailable(f"The study is still {status} on Prolific. Try again shortly.")
            self._api.call("POST", f"{path}transition/", {"action": actions[status]})

        retry.write(attempt, repeatable=True)


def _path(kind: str, id_: str) -> str:
    return f"{kind}/{quote(id_, safe='')}/"


def _whole_cents(cents: float) -> int:
    """Prolific's totals are floats. Rounding up keeps a budget."""
    return math.ceil(round(cents, 6))


def _posting(key: str, row: dict[str, Any]) -> Posting:
    # Any other status may be taking people, and so spending money.
    state = STUDY_STATES.get(row.get("status", ""), PostingState.OPEN)
    places = int(row.get("total_available_places", 0))
    return Posting(key, row["id"], places, state == PostingState.OPEN, state)


def _status(row: dict[str, Any]) -> Status:
    """PROCESSING, which follows an approval, is missing from the specification."""
    return STATUSES.get(row.get("status", ""), Status.PENDING)


def _submission(posting_id: str, row: dict[str, Any]) -> Submission:
    return Submission(
        id=row["id"],
        posting_id=posting_id,
        worker=row.get("participant_id") or "",
        status=_status(row),
        answers={"code": row["study_code"]} if row.get("study_code") else {},
        return_requested=bool(row.get("return_requested")),
    )
