"""The routes that participants reach."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods

from hits import Arrival, BadArrival, PlatformError
from studyapp.design.published import Published, load_published
from studyapp.models import new_key
from studyapp.serving.middleware import content_policy
from studyapp.worker import attempts, refusals
from studyapp.worker.answers import BadAnswer, save_answer, save_feedback
from studyapp.worker.arrivals import admit
from studyapp.worker.pages import last_page, page, step_page
from studyapp.worker.refusals import Refusal, TurnedAway
from studyapp.worker.throttle import count_arrival
from studyapp.worker.tokens import attempt_named, token_for

logger = logging.getLogger(__name__)
View = Callable[..., HttpResponse]


def for_participants(view: View) -> View:
    """Hand the view its study, word its refusals, and let the platform frame it."""

    # The token in the URL does the work of a CSRF token, and the policy that of X-Frame-Options.
    @csrf_exempt
    @xframe_options_exempt
    @wraps(view)
    def wrapper(request: HttpRequest, **route: str) -> HttpResponse:
        study = load_published()
        if study is None:
            return refuse(request, refusals.NOT_OPEN)
        try:
            response = view(request, study, **route)
        except TurnedAway as turned:
            response = refuse(request, turned.refusal, study.rules.recruit.platform)
        except BadArrival as error:
            response = refuse(request, replace(refusals.FORGED, message=str(error), status=400))
        except PlatformError as error:
            logger.error("An arrival could not be checked: %s", error)
            response = refuse(request, refusals.UNCONFIRMED)
        response["Content-Security-Policy"] = content_policy(
            study.platform.frame_ancestors, study.platform.form_actions
        )
        return response

    return wrapper


def refuse(request: HttpRequest, refusal: Refusal, platform: str = "") -> HttpResponse:
    facts = {"refusal": refusal, "platform": platform}
    response = render(request, "worker/refusal.html", facts, status=refusal.status)
    if refusal.status in (429, 503):
        response["Retry-After"] = "60"
    return response


def to_task(token: str) -> HttpResponse:
    return HttpResponseRedirect(reverse("task", args=[token]), status=303)


@require_GET
@for_participants
def start(request: HttpRequest, study: Published) -> HttpResponse:
    count_arrival(request, study.rules.recruit.arrivals_per_minute)
    if any(len(set(values)) > 1 for _, values in request.GET.lists()):
        raise BadArrival("The link gives one of its parts twice, with different values.")
    arrival = study.platform.arrival({name: str(value) for name, value in request.GET.items()})
    if arrival.is_preview:
        return page(request, study, "offer", warning=study.offer.content_warning)
    if not arrival.worker and study.rules.recruit.open:
        # Nothing is leased yet: chat programs and crawlers fetch any link that they see.
        return page(request, study, "offer", warning=study.offer.content_warning, new_id=new_key())
    return to_task(token_for(admit(study, arrival)))


@require_http_methods(["GET", "POST"])
@for_participants
def task(request: HttpRequest, study: Published, token: str) -> HttpResponse:
    attempt = attempts.keep_place(study, attempt_named(token))
    show = last_page if attempt.ended_at else step_page
    if request.method == "GET":
        return show(request, study, attempt)
    try:
        if attempt.ended_at and "feedback" in request.POST:
            save_feedback(attempt, str(request.POST["feedback"]))
        else:
            save_answer(study, attempt, request.POST)
    except BadAnswer as error:
        return show(request, study, attempt, str(error))
    return to_task(token)


@require_http_methods(["GET", "POST"])
@for_participants
def stop(request: HttpRequest, study: Published, token: str) -> HttpResponse:
    attempt = attempt_named(token)
    if request.method == "GET" and not attempt.ended_at:
        cents = attempts.pay_for_stopping(study, attempt)
        earned = study.money(cents) if cents else ""
        return page(request, study, "stop", earned=earned, items_done=attempt.items_done)
    with transaction.atomic():
        attempt = attempts.locked(attempt)
        if not attempt.ended_at:
            attempts.stop(study, attempt)
    return to_task(token)


@require_GET
@for_participants
def another(request: HttpRequest, study: Published, token: str) -> HttpResponse:
    count_arrival(request, study.rules.recruit.arrivals_per_minute)
    attempt = attempt_named(token)
    if study.platform.pays:
        return to_task(token)
    return to_task(token_for(admit(study, Arrival(attempt.participant.worker), again=True)))
