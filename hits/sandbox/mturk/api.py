"""The requester's side of MTurk, in the wire format that boto3 speaks."""

import hashlib
import json
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from hits.sandbox.mturk import limits
from hits.sandbox.mturk.market import Assignment, Hit, Market, fee, new_id
from hits.sandbox.wire import Rejection, Reply, Request, as_json, decimal
from hits.sandbox.world import Payment

Json = dict[str, Any]

MEDIA_TYPE = "application/x-amz-json-1.1"
TOKEN_SECONDS = 24 * 3600


class MTurkApi:
    name = "mturk"

    def __init__(self, market: Market) -> None:
        self._market, self._world = market, market.world
        self._types: dict[str, Json] = {}
        self._tokens: dict[tuple[str, str], str] = {}
        self._bonuses: dict[str, list[Json]] = {}
        self._operations: dict[str, Callable[[Json], Json]] = {
            "ApproveAssignment": self._approve,
            "CreateAdditionalAssignmentsForHIT": self._add_assignments,
            "CreateHIT": lambda body: self._create_hit(body | self._create_type(body)),
            "CreateHITType": self._create_type,
            "CreateHITWithHITType": self._create_hit,
            "GetAccountBalance": self._balance,
            "GetAssignment": self._get_assignment,
            "GetHIT": lambda body: {"HIT": self._show_hit(market.hit(body["HITId"]))},
            "ListAssignmentsForHIT": self._list_assignments,
            "ListBonusPayments": self._list_bonuses,
            "ListHITs": lambda body: _page(body, "HITs", [*market.hits.values()], self._show_hit),
            "RejectAssignment": self._reject,
            "SendBonus": self._send_bonus,
            "UpdateExpirationForHIT": self._update_expiration,
        }

    def operation(self, request: Request) -> str:
        target = request.headers.get("x-amz-target", "")
        return target.removeprefix("MTurkRequesterServiceV20170117.")

    def answer(self, request: Request) -> Reply:
        if not request.headers.get("authorization", "").startswith("AWS4-HMAC-SHA256 "):
            return _error(400, "MissingAuthenticationTokenException", "The request is not signed.")
        if request.operation not in self._operations:
            return _error(400, "UnknownOperationException", "The stand-in lacks this operation.")
        try:
            body = request.body or {}
            limits.check(body)
            return as_json(200, self._operations[request.operation](body), MEDIA_TYPE)
        except Rejection as no:
            return _error(
                400, "RequestError", str(no), TurkErrorCode=f"AWS.MechanicalTurk.{no.code}"
            )
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            return _error(400, "ValidationException", f"A field is missing or mistyped: {error}")

    def failure(self, status: int) -> Reply:
        if status == 429:
            # AWS marks throttling by its error code, not by its status.
            return _error(400, "ThrottlingException", "Rate exceeded")
        if status < 500:
            return _error(status, "SerializationException", "The request could not be read.")
        return _error(status, "ServiceFault", "The service is temporarily unavailable.")

    def _balance(self, body: Json) -> Json:
        return {"AvailableBalance": decimal(max(0, self._market.available_balance()))}

    def _create_type(self, body: Json) -> Json:
        required = "Title", "Description", "Reward", "AssignmentDurationInSeconds"
        hit_type = {name: body[name] for name in required} | {
            "Keywords": body.get("Keywords", ""),
            "AutoApprovalDelayInSeconds": body.get("AutoApprovalDelayInSeconds", 2_592_000),
            "QualificationRequirements": body.get("QualificationRequirements", []),
        }
        digest = hashlib.sha256(json.dumps(hit_type, sort_keys=True).encode())
        type_id = digest.hexdigest()[:30].upper()
        self._types[type_id] = hit_type | {"HITTypeId": type_id}
        return {"HITTypeId": type_id}

    def _create_hit(self, body: Json) -> Json:
        if earlier := self._recall("hit", body):
            raise Rejection(f'The HIT with ID "{earlier}" already exists.', "HitAlreadyExists")
        if (hit_type := self._types.get(body["HITTypeId"])) is None:
            raise Rejection("That HIT type does not exist.", "HITTypeDoesNotExist")
        hit = Hit(
            id=new_id(),
            type=hit_type,
            question=body["Question"],
            url=limits.external_url(body["Question"]),
            annotation=body.get("RequesterAnnotation", ""),
            reward=limits.cents(hit_type["Reward"]),
            places=body.get("MaxAssignments", 1),
            created=self._world.now(),
            expires=self._world.now() + body["LifetimeInSeconds"],
        )
        self._market.need(hit.places * (hit.reward + hit.fee))
        self._market.hits[hit.id] = hit
        self._remember("hit", body, hit.id)
        return {"HIT": self._show_hit(hit)}

    def _add_assignments(self, body: Json) -> Json:
        self._refuse_repeat("places", body)
        hit, more = self._market.hit(body["HITId"]), body["NumberOfAdditionalAssignments"]
        if hit.places < 10 <= hit.places + more:
            raise Rejection(
                "A HIT created with fewer than 10 assignments cannot be extended to 10 or more.",
                "InvalidMaximumAssignmentsIncrease",
            )
        self._market.need(more * (hit.reward + hit.fee))
        hit.places += more
        self._remember("places", body, str(uuid.uuid4()))
        return {}

    def _update_expiration(self, body: Json) -> Json:
        hit = self._market.hit(body["HITId"])
        if hit.expires == body["ExpireAt"]:
            raise Rejection("This request has already been processed.", "DuplicateRequest")
        hit.expires = float(body["ExpireAt"])
        return {}

    def _get_assignment(self, body: Json) -> Json:
        assignment = self._market.submitted(body["AssignmentId"])
        return {"Assignment": _show_assignment(assignment), "HIT": self._show_hit(assignment.hit)}

    def _list_assignments(self, body: Json) -> Json:
        statuses = body.get("AssignmentStatuses") or ["Submitted", "Approved", "Rejected"]
        taken = self._market.hit(body["HITId"]).by_worker.values()
        listed = sorted((a for a in taken if a.status in statuses), key=lambda a: a.submitted)
        return _page(body, "Assignments", listed, _show_assignment)

    def _approve(self, body: Json) -> Json:
        assignment = self._market.submitted(body["AssignmentId"])
        if not (assignment.status == "Rejected" and body.get("OverrideRejection")):
            _need_submitted(assignment)
        self._market.need(assignment.hit.reward + assignment.hit.fee, is_reserved=True)
        self._market.approve(assignment)
        return {}

    def _reject(self, body: Json) -> Json:
        assignment = self._market.submitted(body["AssignmentId"])
        _need_submitted(assignment)
        if not body["RequesterFeedback"]:
            raise limits.invalid("RequesterFeedback is required.")
        assignment.status = "Rejected"
        return {}

    def _send_bonus(self, body: Json) -> Json:
        self._refuse_repeat("bonus", body)
        assignment = self._market.submitted(body["AssignmentId"])
        bonus = {name: body[name] for name in ("WorkerId", "AssignmentId", "BonusAmount", "Reason")}
        cents = limits.cents(body["BonusAmount"])
        if assignment.worker != body["WorkerId"]:
            raise limits.invalid("That worker did not submit this assignment.")
        if not cents:
            raise limits.invalid("BonusAmount must be above zero.")
        self._market.need(cents + fee(cents))
        self._world.pay(
            Payment("mturk", "bonus", assignment.worker, assignment.id, cents, fee(cents))
        )
        for key in (assignment.id, assignment.hit.id):
            self._bonuses.setdefault(key, []).append(bonus | {"GrantTime": self._world.now()})
        self._remember("bonus", body, str(uuid.uuid4()))
        return {}

    def _list_bonuses(self, body: Json) -> Json:
        if ("HITId" in body) == ("AssignmentId" in body):
            raise limits.invalid("Give either HITId or AssignmentId.")
        if "HITId" in body:
            key = self._market.hit(body["HITId"]).id
        else:
            key = self._market.submitted(body["AssignmentId"]).id
        return _page(body, "BonusPayments", self._bonuses.get(key, []), dict)

    def _recall(self, kind: str, body: Json) -> str | None:
        return self._tokens.get((kind, body.get("UniqueRequestToken", "")))

    def _refuse_repeat(self, kind: str, body: Json) -> None:
        if earlier := self._recall(kind, body):
            raise Rejection(f"This repeats request {earlier}.", "DuplicateRequest")

    def _remember(self, kind: str, body: Json, result: str) -> None:
        if token := body.get("UniqueRequestToken"):
            self._tokens[kind, token] = result
            self._world.after(TOKEN_SECONDS, lambda: self._tokens.pop((kind, token)))

    def _show_hit(self, hit: Hit) -> Json:
        return hit.type | {
            "HITId": hit.id,
            "HITGroupId": hit.type["HITTypeId"],
            "HITStatus": hit.status(self._world.now()),
            "CreationTime": hit.created,
            "Expiration": hit.expires,
            "Question": hit.question,
            "MaxAssignments": hit.places,
            "NumberOfAssignmentsAvailable": hit.free(self._world.now()),
            "NumberOfAssignmentsPending": hit.count("Accepted"),
            "NumberOfAssignmentsCompleted": hit.count("Approved", "Rejected"),
            **({"RequesterAnnotation": hit.annotation} if hit.annotation else {}),
        }


def _show_assignment(assignment: Assignment) -> Json:
    return {
        "AssignmentId": assignment.id,
        "WorkerId": assignment.worker,
        "HITId": assignment.hit.id,
        "AssignmentStatus": assignment.status,
        "AcceptTime": assignment.accepted,
        "SubmitTime": assignment.submitted,
        "Answer": assignment.answer,
    }


def _need_submitted(assignment: Assignment) -> None:
    if assignment.status != "Submitted":
        raise Rejection(
            "This operation can be called with a status of: Submitted", "InvalidAssignmentState"
        )


def _page(body: Json, name: str, rows: Sequence[Any], show: Callable[[Any], Json]) -> Json:
    start, size = int(body.get("NextToken", 0)), body.get("MaxResults", 10)
    shown = [show(row) for row in rows[start : start + size]]
    token = {"NextToken": str(start + size)} if len(shown) == size else {}
    return {"NumResults": len(shown), name: shown, **token}


def _error(status: int, kind: str, message: str, **more: str) -> Reply:
    return as_json(status, {"__type": kind, "Message": message, **more}, MEDIA_TYPE)
