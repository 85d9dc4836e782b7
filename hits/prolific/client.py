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
from hits.prolific import draft, replies
from hits.prolific.api import LIVE, Api, ClientError
from hits.prolific.filters import Filters, resolve, without_people_of
from hits.prolific.replies import Page, Reply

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
#: The specification gives 400 for an unknown id. A 403 is about our token.
NOT_FOUND = (400, 404)
UNKNOWN_LINK = "Prolific does not know this link. Please open the study from there."


class Prolific:
    """The `Platform` for Prolific. Its token comes from the variable PROLIFIC_API_TOKEN.

    `endpoint_url` and `site_url` are a stand-in's API and site; one on loopback is never sent the
    token. `project` is the id of the project whose workspace pays. `filters` and `devices` say who
    may take part. `fee_percent` is the fee with any VAT, from which `cost` estimates.

    >>> Prolific(fee_percent=Decimal(25)).cost(reward=200, places=10)
    Cost(pay=2000, fees=500)
    """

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
        """Estimate what `places` at `reward` cost, rounding the fee in the dearer of two ways."""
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
            path = _path("submissions", arrival.submission_id)
            row = self._api.get_at_once(replies.SubmissionDetail, path)
        except ClientError as error:
            if error.status not in NOT_FOUND:
                raise
            raise NoSubmission(UNKNOWN_LINK) from error
        studies = row.study_id, row.parent_study_id
        is_theirs = row.participant in (None, arrival.worker)
        if arrival.posting_id not in studies or not is_theirs:
            raise BadArrival(UNKNOWN_LINK)
        if _status(row) in PLACE_GIVEN_UP:
            raise BadArrival(GIVEN_UP)

    def check_access(self) -> None:
        path = _path("projects", self._project) if self._project else "users/me/"
        self._api.get_at_once(Reply, path)

    def quoted_fee(self, amount: int) -> int:
        body = {"reward": amount, "total_available_places": 1}
        path = "study-cost-calculator/"
        reply = retry.read(lambda: self._api.call(replies.StudyCost, "POST", path, body))
        return _fee(amount, reply.total_cost)

    def balance(self) -> Balance | None:
        """Return the workspace's funds; None if there are several and no `project` picks one."""
        workspace = self._workspace()
        return self._funds(workspace) if workspace else None

    def postings(self, offer: Offer, known: Mapping[str, str] | None = None) -> list[Posting]:
        """List the postings of `offer` by their `known` ids, or else by name, which can change."""
        if known:
            return [_posting(key, row) for key in known if (row := self._study(known[key]))]
        prefix = draft.internal_name(offer, "")
        return [
            _posting(row.internal_name.removeprefix(prefix), row)
            for row in self._api.rows(Page[replies.ListedStudy], "studies/")
            if row.internal_name and row.internal_name.startswith(prefix)
        ]

    def create(self, offer: Offer, key: str, places: int) -> Posting:
        def existing() -> Posting | None:
            return next((p for p in self.postings(offer) if p.key == key), None)

        self.check(offer)
        if posting := existing():
            return posting
        body = draft.study(offer, key, places) | self._settings(offer)
        try:
            row = retry.write(
                lambda: self._api.call(replies.Study, "POST", "studies/", body), repeatable=False
            )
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
        study = self._api.get(replies.Study, _path("studies", posting.id))
        if STUDY_STATES.get(study.status) == PostingState.ENDED:
            taken = sum(s.status not in PLACE_GIVEN_UP for s in self.submissions(posting.id))
            if taken < study.total_available_places:
                raise Refused("Prolific reopens a stopped study only when places are added to it.")
        self._move(posting, {"UNPUBLISHED": "PUBLISH", "PAUSED": "START"})

    def refill(self, posting: Posting) -> None:
        """Resume `posting` if it was full and a return or rejection has paused it."""
        study = self._api.get(replies.Study, _path("studies", posting.id))
        if study.status == "PAUSED":
            handed_in = sum(bool(row.completed_at) for row in self._rows(posting.id))
            if handed_in >= study.total_available_places:
                self._move(posting, {"PAUSED": "START"})

    def add_places(self, posting: Posting, total: int) -> None:
        path = _path("studies", posting.id)

        def attempt() -> None:
            if self._api.call(replies.Study, "GET", path).total_available_places < total:
                self._api.call(Reply, "PATCH", path, {"total_available_places": total})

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

        def attempt() -> replies.Submission:
            row = self._api.call(replies.Submission, "GET", path)
            if row.status == "AWAITING REVIEW":
                body = {"action": "APPROVE"}
                return self._api.call(replies.Submission, "POST", f"{path}transition/", body)
            if _status(row) not in (Status.APPROVED, Status.PENDING):
                raise Refused(
                    f"Prolific shows submission {submission_id} as {row.status}, not awaiting "
                    "review."
                )
            return row

        if _status(retry.write(attempt, repeatable=True)) != Status.APPROVED:
            raise Pending(f"Prolific is still approving {submission_id}.")

    def request_return(self, submission_id: str, reason: str) -> None:
        path = _path("submissions", submission_id)

        def attempt() -> None:
            row = self._api.call(replies.Submission, "GET", path)
            if not row.return_requested and row.status != "RETURNED":
                body = {"request_return_reasons": [reason]}
                self._api.call(Reply, "POST", f"{path}request-return/", body)

        retry.write(attempt, repeatable=True)

    def send_bonus(self, bonus: Bonus, before_paying: Callable[[Cost], None] | None = None) -> None:
        if not ID.fullmatch(bonus.submission_id):
            raise Refused(f"{bonus.submission_id!r} is not the id of a Prolific submission.")
        line = f"{bonus.submission_id},{amount(bonus.amount)}"
        body = {"study_id": bonus.posting_id, "csv_bonuses": line}
        # Setting a bonus up moves no money, so a spare one is harmless.
        setup = "submissions/bonus-payments/"
        bulk = retry.read(lambda: self._api.call(replies.BulkBonus, "POST", setup, body))
        if bulk.amount not in (None, bonus.amount):
            raise Refused(f"Prolific read {line!r} as {bulk.amount:.0f} cents, so it was not paid.")
        if before_paying:
            before_paying(Cost(bonus.amount, _fee(bonus.amount, bulk.total_amount)))
        path = _path("bulk-bonus-payments", bulk.id) + "pay/"
        retry.write(lambda: self._api.call(Reply, "POST", path), repeatable=False)

    def bonuses_paid(self, posting_id: str, submission_id: str) -> list[int]:
        """List the cents of each bonus on `submission_id`. One just sent may not show yet."""
        row = self._api.get(replies.SubmissionDetail, _path("submissions", submission_id))
        return [round(paid) for paid in row.bonus_payments or []]

    def _study(self, study_id: str) -> replies.Study | None:
        try:
            return self._api.get(replies.Study, _path("studies", study_id))
        except ClientError as error:
            if error.status not in NOT_FOUND:
                raise
            return None

    def _rows(self, posting_id: str) -> list[replies.ListedSubmission]:
        rows = self._api.rows(
            Page[replies.ListedSubmission],
            "submissions/",
            study=posting_id,
            page=1,
            page_size=100,
            ordering="started_at",
        )
        return list({row.id: row for row in rows}.values())

    def _workspace(self) -> str | None:
        if self._project:
            return self._api.get(replies.Project, _path("projects", self._project)).workspace
        workspaces = list(self._api.rows(Page[replies.Workspace], "workspaces/"))
        return workspaces[0].id if len(workspaces) == 1 else None

    def _funds(self, workspace: str) -> Balance:
        funds = self._api.get(replies.Funds, _path("workspaces", workspace) + "balance/")
        return Balance(funds.available_balance, funds.currency_code)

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
        rows = self._api.rows(Page[replies.Filter], "filters/", workspace_id=workspace)
        listed = [row.model_dump(exclude_none=True) for row in rows] if self._filters else []
        return {
            "filters": without_people_of(offer.earlier_postings, resolve(self._filters, listed)),
            "device_compatibility": self._devices,
            **({"project": self._project} if self._project else {}),
        }

    def _move(self, posting: Posting, actions: Mapping[str, str | None]) -> None:
        """Take the action listed for the study's status; None means wait for the next status."""
        path = _path("studies", posting.id)

        def attempt() -> None:
            status = self._api.call(replies.Study, "GET", path).status
            if status not in actions:
                return
            if actions[status] is None:
                raise Unavailable(f"The study is still {status} on Prolific. Try again shortly.")
            self._api.call(Reply, "POST", f"{path}transition/", {"action": actions[status]})

        retry.write(attempt, repeatable=True)


def _path(kind: str, id_: str) -> str:
    return f"{kind}/{quote(id_, safe='')}/"


def _fee(amount: int, total: float) -> int:
    """Return what a total adds to the amount. Totals are floats, and rounding up keeps a budget."""
    if (fee := math.ceil(round(total, 6)) - amount) < 0:
        raise Refused(f"Prolific prices a payment of {amount} cents at only {total:g}.")
    return fee


def _posting(key: str, row: replies.ListedStudy) -> Posting:
    # Any other status may be taking people, and so spending money.
    state = STUDY_STATES.get(row.status or "", PostingState.OPEN)
    places = int(row.total_available_places or 0)
    return Posting(key, row.id, places, state == PostingState.OPEN, state)


def _status(row: replies.Submission) -> Status:
    """Translate a status. PROCESSING, which follows approval, is undocumented, so is PENDING."""
    return STATUSES.get(row.status, Status.PENDING)


def _submission(posting_id: str, row: replies.ListedSubmission) -> Submission:
    return Submission(
        id=row.id,
        posting_id=posting_id,
        worker=row.participant_id or "",
        status=_status(row),
        answers={"code": row.study_code} if row.study_code else {},
        return_requested=bool(row.return_requested),
    )
