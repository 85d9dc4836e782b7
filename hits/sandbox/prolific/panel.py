"""Prolific's studies and submissions, and what participants and time do to them."""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from hits.sandbox.wire import Rejection
from hits.sandbox.world import Payment, World

AUTO_APPROVAL_SECONDS = 21 * 86_400
UNPAID_PLACES = ("ACTIVE", "AWAITING REVIEW")


def new_id() -> str:
    return secrets.token_hex(12)


def share(cents: int, percent: Decimal) -> int:
    return int(cents * percent / 100 + Decimal("0.5"))


@dataclass(eq=False)
class Submission:
    id: str
    study: "Study"
    participant: str
    started: float
    status: str = "ACTIVE"
    completed: float | None = None
    code: str | None = None
    return_requested: float | None = None
    bonuses: list[int] = field(default_factory=list)


@dataclass(eq=False)
class Study:
    id: str
    fields: dict[str, Any]
    status: str = "UNPUBLISHED"
    is_stopped: bool = False
    submissions: list[Submission] = field(default_factory=list)
    by_participant: dict[str, list[Submission]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def places(self) -> int:
        return int(self.fields["total_available_places"])

    @property
    def reward(self) -> int:
        return int(self.fields["reward"])

    @property
    def free(self) -> int:
        return self.places - sum(self.counts[s] for s in (*UNPAID_PLACES, "PROCESSING", "APPROVED"))

    def update_status(self) -> None:
        """Set the status from the places. A stopped study and a full one look the same."""
        is_full = not self.free and not self.counts["ACTIVE"]
        if self.is_stopped or (is_full and self.status != "PAUSED"):
            self.status = "AWAITING REVIEW" if self.counts["AWAITING REVIEW"] else "COMPLETED"
        elif self.status == "AWAITING REVIEW":
            self.status = "PAUSED"

    def latest(self, participant: str) -> Submission | None:
        return self.by_participant[participant][-1] if participant in self.by_participant else None

    def is_open_to(self, participant: str) -> bool:
        theirs = self.by_participant.get(participant, [])
        most = self.fields.get("submissions_config", {}).get("max_submissions_per_participant") or 1
        may_repeat = (most == -1 or len(theirs) < most) and all(
            submission.status != "ACTIVE" for submission in theirs
        )
        return self.status == "ACTIVE" and self.free > 0 and may_repeat


class Panel:
    def __init__(self, world: World) -> None:
        self.world = world
        self.studies: dict[str, Study] = {}
        self.submissions: dict[str, Submission] = {}

    def study(self, study_id: str) -> Study:
        if study_id not in self.studies:
            raise Rejection("The study was not found.", status=404)
        return self.studies[study_id]

    def submission(self, submission_id: str) -> Submission:
        if submission_id not in self.submissions:
            raise Rejection("The submission was not found.", status=404)
        return self.submissions[submission_id]

    def fee(self, cents: int) -> int:
        return share(cents, self.world.fee_percent)

    def vat(self, cents: int) -> int:
        return share(self.fee(cents), self.world.vat_percent)

    def cost(self, cents: int) -> int:
        return cents + self.fee(cents) + self.vat(cents)

    def available_balance(self) -> int:
        reserved = 0
        for study in self.studies.values():
            places = sum(study.counts[status] for status in UNPAID_PLACES)
            if study.status in ("ACTIVE", "PAUSED"):
                places += study.free
            reserved += places * self.cost(study.reward)
        return self.world.balance - reserved

    def need(self, cents: int) -> None:
        if cents > self.available_balance():
            raise Rejection("There are insufficient funds in the workspace.")

    def offers(self, study: Study, participant: str) -> bool:
        """A blocklist keeps out whoever has any submission there, returned or timed out too."""
        blocked = [
            self.studies[study_id]
            for chosen in study.fields.get("filters") or []
            if chosen["filter_id"] == "previous_studies_blocklist"
            for study_id in chosen["selected_values"]
            if study_id in self.studies
        ]
        return study.is_open_to(participant) and not any(s.latest(participant) for s in blocked)

    def start(self, study: Study, participant: str) -> Submission:
        latest = study.latest(participant)
        if latest and latest.status == "ACTIVE":
            return latest
        if not self.offers(study, participant):
            raise Rejection("This study has no place left for you.", status=409)
        submission = Submission(new_id(), study, participant, self.world.now())
        self.submissions[submission.id] = submission
        study.submissions.append(submission)
        study.by_participant.setdefault(participant, []).append(submission)
        study.counts["ACTIVE"] += 1
        if minutes := study.fields.get("maximum_allowed_time"):
            self.world.after(60 * minutes, lambda: self.time_out(submission.id))
        return submission

    def time_out(self, submission_id: str) -> bool:
        submission = self.submissions.get(submission_id)
        if submission is None or submission.status != "ACTIVE":
            return False
        self.move(submission, "TIMED-OUT")
        return True

    def complete(self, submission: Submission, code: str) -> None:
        """Any code is taken: a wrong one just triggers no action."""

        def approve_if_unreviewed() -> None:
            if submission.status == "AWAITING REVIEW":
                self.approve(submission)

        submission.code, submission.completed = code, self.world.now()
        self.move(submission, "AWAITING REVIEW")
        codes = submission.study.fields["completion_codes"]
        actions = {a["action"] for c in codes if c["code"] == code for a in c["actions"]}
        if "REQUEST_RETURN" in actions:
            submission.return_requested = self.world.now()
        if "AUTOMATICALLY_APPROVE" in actions:
            approve_if_unreviewed()
        self.world.after(AUTO_APPROVAL_SECONDS, approve_if_unreviewed)

    def approve(self, submission: Submission) -> None:
        self.pay(submission, "reward", submission.study.reward)
        if delay := self.world.approval_delay:
            self.world.after(delay, lambda: self.move(submission, "APPROVED"))
        self.move(submission, "PROCESSING" if delay else "APPROVED")

    def move(self, submission: Submission, status: str) -> None:
        study = submission.study
        study.counts[submission.status] -= 1
        study.counts[status] += 1
        submission.status = status
        study.update_status()

    def pay(self, submission: Submission, kind: str, cents: int) -> None:
        fee = self.cost(cents) - cents
        self.world.pay(Payment("prolific", kind, submission.participant, submission.id, cents, fee))
