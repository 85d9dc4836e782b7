"""The participant's side of Prolific: list, start, complete and return."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from hits.sandbox.prolific.panel import Panel, Study, Submission, new_id
from hits.sandbox.wire import Rejection, Reply, Request, page, remembering

RETURNABLE = ("ACTIVE", "AWAITING REVIEW", "TIMED-OUT")


def listing(panel: Panel, request: Request) -> Reply:
    worker = _worker(request)
    return page(
        request,
        "prolific_list",
        worker=worker,
        available=[
            _facts(study) for study in panel.studies.values() if panel.offers(study, worker)
        ],
        held=[
            _facts(s.study) | {"status": s.status, "may_return": s.status in RETURNABLE}
            for s in _latest(panel, worker)
        ],
    )


def start(panel: Panel, request: Request) -> Reply:
    study, worker = panel.study(request.form("posting")), _worker(request)
    submission = panel.start(study, worker)
    url = _entry_url(study, worker, submission.id)
    reply = page(request, "prolific_task", worker=worker, study=_facts(study), entry_url=url)
    in_this_browser = ".".join(dict.fromkeys([*_remembered(request), worker]))
    return remembering(reply, "prolific_worker", in_this_browser, "/prolific")


def preview(panel: Panel, request: Request) -> Reply:
    """The researcher's Preview button, which makes no submission."""
    study = panel.study(request.query.get("posting", ""))
    return Reply(303, headers={"Location": _entry_url(study, "0" * 24, new_id())})


def give_back(panel: Panel, request: Request) -> Reply:
    submission = panel.study(request.form("posting")).latest(_worker(request))
    if submission is None or submission.status not in RETURNABLE:
        raise Rejection("You have no submission to return in this study.")
    panel.move(submission, "RETURNED")
    return page(request, "notice", heading="Submission returned", message="Its place is free.")


def follow_completion_link(panel: Panel, request: Request) -> Reply:
    """Move to the path under which this site's cookie lives, where a browser must send it."""
    if _remembered(request) or "worker" in request.query:
        return complete(panel, request)
    return Reply(303, headers={"Location": f"/prolific/complete?{urlencode(request.query)}"})


def complete(panel: Panel, request: Request) -> Reply:
    # The link names nobody. Prolific knows who is logged in, but here one browser plays many.
    if "worker" not in request.query and len(workers := _remembered(request)) > 1:
        return page(
            request, "prolific_who", workers=workers, code=request.query.get("cc", "NOCODE")
        )
    theirs = _latest(panel, _worker(request))
    submission = max(theirs, key=lambda s: (s.status == "ACTIVE", s.started), default=None)
    if submission is None:
        raise Rejection("You have not started a study.")
    if submission.status == "ACTIVE":
        panel.complete(submission, request.query.get("cc", "NOCODE"))
    elif submission.completed is None:
        raise Rejection(f"Your submission is {submission.status.lower()}.")
    message = f"Its status is: {submission.status.lower()}."
    if submission.return_requested:
        message += " The researcher asks you to return it."
    return page(request, "notice", heading="Submission received", message=message)


def _latest(panel: Panel, worker: str) -> list[Submission]:
    return [found for study in panel.studies.values() if (found := study.latest(worker))]


def _entry_url(study: Study, worker: str, submission_id: str) -> str:
    url: str = study.fields["external_study_url"]
    values = {"PROLIFIC_PID": worker, "STUDY_ID": study.id, "SESSION_ID": submission_id}
    for name, value in values.items():
        url = url.replace("{{%" + name + "%}}", value)
    return url


def _remembered(request: Request) -> list[str]:
    return [worker for worker in request.cookie("prolific_worker").split(".") if worker]


def _worker(request: Request) -> str:
    given = request.form("worker") or request.query.get("worker")
    worker = given or ["participant1", *_remembered(request)][-1]
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", worker):
        raise Rejection(f"A participant ID is letters, digits, _ and -, unlike {worker!r}.")
    return worker


def _facts(study: Study) -> dict[str, Any]:
    return {
        "id": study.id,
        "title": study.fields["name"],
        "reward": study.reward,
        "free": study.free,
        "warning": study.fields.get("content_warning_details", ""),
    }


ROUTES: dict[tuple[str, str], Callable[[Panel, Request], Reply]] = {
    ("GET", "/prolific/"): listing,
    ("POST", "/prolific/accept"): start,
    ("POST", "/prolific/return"): give_back,
    ("GET", "/prolific/preview"): preview,
    ("GET", "/prolific/complete"): complete,
    ("GET", "/submissions/complete"): follow_completion_link,
}
