"""MTurk's HITs and assignments, and what workers and time do to them."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from hits.sandbox.wire import Rejection
from hits.sandbox.world import Payment, World


def new_id() -> str:
    return "3" + secrets.token_hex(15).upper()[1:]


def fee(cents: int, percent: int = 20) -> int:
    return max(1, (cents * percent + 50) // 100)


@dataclass(eq=False)
class Assignment:
    id: str
    hit: "Hit"
    worker: str
    accepted: float
    status: str = "Accepted"
    submitted: float = 0
    answer: str = ""


@dataclass(eq=False)
class Hit:
    id: str
    type: dict[str, Any]
    question: str
    url: str
    annotation: str
    reward: int
    places: int
    created: float
    expires: float
    by_worker: dict[str, Assignment] = field(default_factory=dict)
    spare_ids: list[str] = field(default_factory=list)

    @property
    def fee(self) -> int:
        return fee(self.reward, 40 if self.places >= 10 else 20)

    def count(self, *statuses: str) -> int:
        return sum(assignment.status in statuses for assignment in self.by_worker.values())

    def free(self, now: float) -> int:
        return self.places - len(self.by_worker) if now < self.expires else 0

    def status(self, now: float) -> str:
        if self.free(now):
            return "Assignable"
        return "Unassignable" if self.count("Accepted") else "Reviewable"


class Market:
    def __init__(self, world: World, url: str) -> None:
        self.world, self.url = world, url
        self.hits: dict[str, Hit] = {}
        self.assignments: dict[str, Assignment] = {}

    def hit(self, hit_id: str) -> Hit:
        if hit_id not in self.hits:
            raise Rejection(f"Hit {hit_id} does not exist.", "HITDoesNotExist")
        return self.hits[hit_id]

    def submitted(self, assignment_id: str) -> Assignment:
        assignment = self.assignments.get(assignment_id)
        if assignment is None or assignment.status == "Accepted":
            raise Rejection(f"Assignment {assignment_id} does not exist.", "AssignmentDoesNotExist")
        return assignment

    def available_balance(self) -> int:
        now = self.world.now()
        return self.world.balance - sum(
            (hit.free(now) + hit.count("Accepted", "Submitted")) * (hit.reward + hit.fee)
            for hit in self.hits.values()
        )

    def need(self, cents: int, *, is_reserved: bool = False) -> None:
        if cents > (self.world.balance if is_reserved else self.available_balance()):
            raise Rejection(
                "This Requester has insufficient funds in their account to complete this "
                "transaction.",
                "InsufficientFunds",
            )

    def accept(self, hit: Hit, worker: str) -> Assignment:
        held = hit.by_worker.get(worker)
        if held and held.status == "Accepted":
            return held
        if held or not hit.free(self.world.now()):
            raise Rejection("This HIT has no place left for you.", status=409)
        assignment_id = hit.spare_ids.pop() if hit.spare_ids else new_id()
        assignment = Assignment(assignment_id, hit, worker, self.world.now())
        self.assignments[assignment_id] = hit.by_worker[worker] = assignment
        self.world.after(hit.type["AssignmentDurationInSeconds"], lambda: self.release(assignment))
        return assignment

    def release(self, assignment: Assignment) -> None:
        """Reopen an accepted assignment's place. The next worker gets the same id."""
        if assignment.status == "Accepted":
            assignment.status = "Released"
            del self.assignments[assignment.id], assignment.hit.by_worker[assignment.worker]
            assignment.hit.spare_ids.append(assignment.id)

    def time_out(self, assignment_id: str) -> bool:
        assignment = self.assignments.get(assignment_id)
        if assignment is None or assignment.status != "Accepted":
            return False
        self.release(assignment)
        return True

    def submit(self, assignment: Assignment, answer: str) -> None:
        def approve_if_unreviewed() -> None:
            if assignment.status == "Submitted":
                self.approve(assignment)

        assignment.status, assignment.answer = "Submitted", answer
        assignment.submitted = self.world.now()
        self.world.after(assignment.hit.type["AutoApprovalDelayInSeconds"], approve_if_unreviewed)

    def approve(self, assignment: Assignment) -> None:
        hit, assignment.status = assignment.hit, "Approved"
        self.world.pay(
            Payment("mturk", "reward", assignment.worker, assignment.id, hit.reward, hit.fee)
        )
