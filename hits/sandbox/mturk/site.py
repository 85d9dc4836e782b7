"""The worker's side of MTurk: list, preview, accept, return and externalSubmit."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode, urlsplit
from xml.etree import ElementTree

from hits.sandbox.mturk.limits import PATTERNS, SCHEMAS
from hits.sandbox.mturk.market import Hit, Market
from hits.sandbox.wire import Rejection, Reply, Request, page, remembering

RESERVED = ("assignmentId", "hitId", "turkSubmitTo", "workerId")


def listing(market: Market, request: Request) -> Reply:
    worker, now = _worker(request), market.world.now()
    hits = market.hits.values()
    return page(
        request,
        "mturk_list",
        worker=worker,
        available=[_facts(h, now) for h in hits if worker not in h.by_worker and h.free(now)],
        held=[_facts(hit, now) for hit in hits if _is_held(hit, worker)],
    )


def task(market: Market, request: Request) -> Reply:
    hit = market.hit(request.query.get("posting") or request.form("posting"))
    worker = _worker(request)
    query = {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE", "hitId": hit.id}
    if is_held := _is_held(hit, worker):
        query["assignmentId"] = hit.by_worker[worker].id
        query |= {"workerId": worker, "turkSubmitTo": market.url}
    url = urlsplit(hit.url)
    entry_url = url._replace(query=f"{url.query}&{urlencode(query)}".lstrip("&")).geturl()
    facts = _facts(hit, market.world.now())
    reply = page(request, "mturk_task", worker=worker, hit=facts, held=is_held, entry_url=entry_url)
    return remembering(reply, "mturk_worker", worker, "/mturk")


def accept(market: Market, request: Request) -> Reply:
    market.accept(market.hit(request.form("posting")), _worker(request))
    return task(market, request)


def give_back(market: Market, request: Request) -> Reply:
    hit, worker = market.hit(request.form("posting")), _worker(request)
    if not _is_held(hit, worker):
        raise Rejection("You are not working on this HIT.")
    market.release(hit.by_worker[worker])
    return page(request, "notice", heading="HIT returned", message="Its place is open again.")


def external_submit(market: Market, request: Request) -> Reply:
    assignment = market.assignments.get(request.form("assignmentId"))
    # A browser that blocks third-party cookies sends none from the frame.
    worker = request.cookie("mturk_worker")
    if assignment is None or worker not in ("", assignment.worker):
        raise Rejection("You have not accepted this HIT, or your time for it has run out.")
    if assignment.status != "Accepted":
        raise Rejection("You have already submitted this HIT.")
    fields = {name: values for name, values in request.body.items() if name not in RESERVED}
    if not fields:
        raise Rejection("A submission needs at least one field besides assignmentId.")
    market.submit(assignment, _answers(fields))
    return page(request, "notice", heading="HIT submitted", message="It now awaits approval.")


def _answers(fields: dict[str, list[str]]) -> str:
    namespace = f"{SCHEMAS}/2005-10-01/QuestionFormAnswers.xsd"
    root = ElementTree.Element("QuestionFormAnswers", xmlns=namespace)
    for name, values in fields.items():
        answer = ElementTree.SubElement(root, "Answer")
        ElementTree.SubElement(answer, "QuestionIdentifier").text = name
        ElementTree.SubElement(answer, "FreeText").text = "|".join(values)
    return ElementTree.tostring(root, encoding="ASCII", xml_declaration=True).decode()


def _worker(request: Request) -> str:
    given = request.form("worker") or request.query.get("worker") or request.cookie("mturk_worker")
    if given and not re.fullmatch(PATTERNS["WorkerId"], given):
        raise Rejection(f"A worker ID is capitals and digits, starting with A, unlike {given!r}.")
    return given or "AWORKER1"


def _is_held(hit: Hit, worker: str) -> bool:
    return worker in hit.by_worker and hit.by_worker[worker].status == "Accepted"


def _facts(hit: Hit, now: float) -> dict[str, Any]:
    return {"id": hit.id, "title": hit.type["Title"], "reward": hit.reward, "free": hit.free(now)}


ROUTES: dict[tuple[str, str], Callable[[Market, Request], Reply]] = {
    ("GET", "/mturk/"): listing,
    ("GET", "/mturk/task"): task,
    ("POST", "/mturk/accept"): accept,
    ("POST", "/mturk/return"): give_back,
    ("POST", "/mturk/externalSubmit"): external_submit,
}
