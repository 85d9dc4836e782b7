"""The researcher's side of Prolific: the routes of its API that a study needs."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from hits.sandbox.prolific import limits
from hits.sandbox.prolific.limits import PROJECT, WORKSPACE, demand
from hits.sandbox.prolific.panel import Panel, Study, Submission, new_id
from hits.sandbox.wire import Rejection, Reply, Request, as_json

Json = dict[str, Any]

TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "START"): "ACTIVE",
    ("PAUSED", "STOP"): "COMPLETED",
}
ID_IN_PATH = re.compile(r"^([\w-]+)/(?!(?:me|bonus-payments)/)([^/]+)/")


class ProlificApi:
    name = "prolific"

    def __init__(self, panel: Panel, url: str) -> None:
        self._panel, self._world, self._url = panel, panel.world, url
        self._bulk_bonuses: dict[str, list[tuple[Submission, int]]] = {}
        self._routes: dict[str, tuple[int, Callable[[str, Request], Any]]] = {
            "GET users/me/": (200, lambda *_: {"id": "0" * 24, "email": "you@example.org"}),
            "GET workspaces/": (200, lambda *_: _listed([{"id": WORKSPACE, "title": "Sandbox"}])),
            "GET workspaces/{id}/balance/": (200, self._balance),
            "GET projects/{id}/": (200, _project),
            "GET filters/": (200, _filters),
            "POST study-cost-calculator/": (200, self._calculate_cost),
            "GET studies/": (200, lambda *_: _listed([*map(_short, panel.studies.values())])),
            "POST studies/": (201, self._create_study),
            "GET studies/{id}/": (200, lambda id_, _: _full(panel.study(id_))),
            "PATCH studies/{id}/": (200, self._update_study),
            "POST studies/{id}/transition/": (200, self._move_study),
            "GET submissions/": (200, self._list_submissions),
            "GET submissions/{id}/": (200, lambda id_, _: _detail(panel.submission(id_))),
            "POST submissions/{id}/transition/": (200, self._review),
            "POST submissions/{id}/request-return/": (200, self._request_return),
            "POST submissions/bonus-payments/": (201, self._set_up_bonuses),
            "POST bulk-bonus-payments/{id}/pay/": (202, self._pay_bonuses),
        }

    def operation(self, request: Request) -> str:
        path = request.path.removeprefix("/api/v1/")
        return request.method + " " + ID_IN_PATH.sub(r"\1/{id}/", path)

    def answer(self, request: Request) -> Reply:
        if not re.fullmatch(r"Token \S+", request.headers.get("authorization", "")):
            return _error(401, "Authentication credentials were not provided.")
        if request.operation not in self._routes:
            return _error(404, "The stand-in lacks this route.")
        status, handler = self._routes[request.operation]
        id_in_path = ID_IN_PATH.match(request.path.removeprefix("/api/v1/"))
        try:
            return as_json(status, handler(id_in_path[2] if id_in_path else "", request))
        except Rejection as no:
            return _error(no.status, {no.code: [str(no)]} if no.code else str(no))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            return _error(400, f"A field is missing or mistyped: {error}")

    def failure(self, status: int) -> Reply:
        return _error(status, HTTPStatus(status).phrase)

    def _balance(self, workspace: str, request: Request) -> Json:
        if workspace != WORKSPACE:
            raise Rejection("The workspace was not found.", status=404)
        return {
            "currency_code": self._world.currency,
            "total_balance": self._world.balance,
            "available_balance": self._panel.available_balance(),
        }

    def _calculate_cost(self, _: str, request: Request) -> Json:
        each = self._panel.cost(request.body["reward"])
        return {"total_cost": float(each * request.body["total_available_places"])}

    def _create_study(self, _: str, request: Request) -> Json:
        study = Study(new_id(), limits.checked_study(request.body))
        self._panel.studies[study.id] = study
        return _full(study)

    def _update_study(self, study_id: str, request: Request) -> Json:
        study = self._panel.study(study_id)
        fields = limits.checked_study(study.fields | request.body)
        if study.status != "UNPUBLISHED":
            for name in request.body:
                is_free = name in ("internal_name", "total_available_places", "submissions_config")
                demand(is_free, name, "This cannot change once the study is published.")
            more = fields["total_available_places"] - study.places
            demand(more >= 0, "total_available_places", "Places can only be increased.")
            if more:
                unreserved = more + (study.free if study.is_stopped else 0)
                self._panel.need(unreserved * self._panel.cost(study.reward))
                study.status = "PAUSED" if study.status == "PAUSED" else "ACTIVE"
                study.is_stopped = False
        study.fields = fields
        return _full(study)

    def _move_study(self, study_id: str, request: Request) -> Json:
        study, action = self._panel.study(study_id), request.body["action"]
        if (study.status, action) not in TRANSITIONS:
            raise Rejection(f"A study that is {study.status} cannot {action}.")
        if action == "PUBLISH":
            limits.check_pay(study.fields, self._world.currency)
            self._panel.need(study.places * self._panel.cost(study.reward))
        study.status, study.is_stopped = TRANSITIONS[study.status, action], action == "STOP"
        study.update_status()
        return _full(study)

    def _list_submissions(self, _: str, request: Request) -> Json:
        rows = self._panel.study(request.query["study"]).submissions
        number, size = int(request.query.get("page", 1)), int(request.query.get("page_size", 20))
        start = (number - 1) * size
        if number < 1 or size < 1 or (number > 1 and start >= len(rows)):
            raise Rejection("Invalid page.", status=404)
        following = f"{self._url}{request.path}?{urlencode(request.query | {'page': number + 1})}"
        shown = [_row(submission) for submission in rows[start : start + size]]
        return _listed(shown, following if start + size < len(rows) else None)

    def _review(self, submission_id: str, request: Request) -> Json:
        submission, body = self._panel.submission(submission_id), request.body
        status = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[body["action"]]
        if status == "REJECTED":
            demand(len(body.get("message", "")) >= 100, "message", "Write at least 100 characters.")
            demand(body.get("rejection_category"), "rejection_category", "This field is required.")
        if submission.status == "AWAITING REVIEW" and status == "APPROVED":
            self._panel.approve(submission)
        elif submission.status == "AWAITING REVIEW":
            self._panel.move(submission, status)
        elif submission.status.replace("PROCESSING", "APPROVED") != status:
            raise Rejection(f"A submission that is {submission.status} cannot be {status}.")
        return _detail(submission)

    def _request_return(self, submission_id: str, request: Request) -> Json:
        submission = self._panel.submission(submission_id)
        demand(request.body["request_return_reasons"], "request_return_reasons", "Give a reason.")
        if submission.status not in ("ACTIVE", "AWAITING REVIEW", "TIMED-OUT"):
            raise Rejection(f"A submission that is {submission.status} cannot be returned.")
        submission.return_requested = self._world.now()
        return _detail(submission)

    def _set_up_bonuses(self, _: str, request: Request) -> Json:
        study, bonuses = self._panel.study(request.body["study_id"]), []
        for line in request.body["csv_bonuses"].splitlines():
            who, amount = line.split(",")
            submission = self._panel.submissions.get(who) or study.latest(who)
            if submission is None or submission.study is not study:
                raise Rejection(f"{who} did not take part in this study.", code="csv_bonuses")
            is_amount = re.fullmatch(r"\d+(\.\d\d?)?", amount) and Decimal(amount)
            demand(is_amount, "csv_bonuses", f"{amount} is not a valid amount.")
            bonuses.append((submission, int(Decimal(amount) * 100)))
        self._bulk_bonuses[bulk_id := new_id()] = bonuses
        parts = {"fees": self._panel.fee, "vat": self._panel.vat, "total_amount": self._panel.cost}
        totals = {name: sum(of(cents) for _, cents in bonuses) for name, of in parts.items()}
        totals["amount"] = sum(cents for _, cents in bonuses)
        return {"id": bulk_id, "study": study.id, **totals}

    def _pay_bonuses(self, bulk_id: str, request: Request) -> str:
        """Like the real route, this pays again each time that it is called."""
        if (bonuses := self._bulk_bonuses.get(bulk_id)) is None:
            raise Rejection("The bulk bonus payment was not found.", status=404)
        self._panel.need(sum(self._panel.cost(cents) for _, cents in bonuses))
        for submission, cents in bonuses:
            self._panel.pay(submission, "bonus", cents)
            self._world.after(self._world.bonus_delay, partial(submission.bonuses.append, cents))
        return "The bonuses will be paid shortly."


def _project(project: str, request: Request) -> Json:
    if project != PROJECT:
        raise Rejection("The project was not found.", status=404)
    return {"id": PROJECT, "title": "Sandbox", "type": "PRIVATE", "workspace": WORKSPACE}


def _filters(_: str, request: Request) -> Json:
    return _listed([{"filter_id": name, **entry} for name, entry in limits.FILTERS.items()])


def _listed(rows: list[Json], following: str | None = None) -> Json:
    return {"results": rows, "_links": {"next": {"href": following}}}


def _full(study: Study) -> Json:
    return study.fields | {"id": study.id, "status": study.status}


def _short(study: Study) -> Json:
    shown = "id", "name", "internal_name", "status", "total_available_places", "reward"
    return {name: _full(study).get(name) for name in shown}


def _shared(submission: Submission) -> Json:
    times = {
        "started_at": submission.started,
        "completed_at": submission.completed,
        "return_requested": submission.return_requested,
    }
    stamps = {name: t and datetime.fromtimestamp(t, UTC).isoformat() for name, t in times.items()}
    return {"id": submission.id, "status": submission.status, **stamps}


def _row(submission: Submission) -> Json:
    return _shared(submission) | {
        "participant_id": submission.participant,
        "study_code": submission.code,
        "has_siblings": len(submission.study.by_participant[submission.participant]) > 1,
    }


def _detail(submission: Submission) -> Json:
    return _shared(submission) | {
        "participant": submission.participant,
        "entered_code": submission.code,
        "study_id": submission.study.id,
        "bonus_payments": submission.bonuses,
    }


def _error(status: int, detail: Any) -> Reply:
    error = {"status": status, "error_code": status, "title": HTTPStatus(status).phrase}
    return as_json(status, {"error": error | {"detail": detail}})
