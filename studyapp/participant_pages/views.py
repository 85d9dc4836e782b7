"""The routes that participants reach."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods

from hits import Arrival, BadArrival
from studyapp.design.published import Published, load_published
from studyapp.languages import speaking
from studyapp.models import Attempt, Consent
from studyapp.participant_pages.errors import refuse
from studyapp.participant_pages.landing import is_for_landing, landing
from studyapp.participant_pages.links import follow_link
from studyapp.participant_pages.pages import (
    last_page,
    offer_page,
    page,
    stop_page,
    way_back_after_declining,
)
from studyapp.participant_pages.step_pages import ask_for_reply, step_page
from studyapp.participant_pages.throttle import count_arrival
from studyapp.participant_pages.tokens import attempt_named, task_url
from studyapp.serving.middleware import content_policy
from studyapp.sittings import attempts, refusals
from studyapp.sittings.answers import Errors, StaleForm, catch_up, save_feedback, save_page
from studyapp.sittings.arrivals import admit, why_nobody_can_start
from studyapp.sittings.clock import start_clock
from studyapp.sittings.refusals import TurnedAway
from studyapp.sittings.stale_forms import loses_answers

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
            return refuse(request, None, refusals.NOT_OPEN)
        try:
            with speaking(study.rules.language):
                response = view(request, study, **route)
        except TurnedAway as turned:
            response = refuse(request, study, turned.refusal, earlier_work(study, route))
        except BadArrival as error:
            response = refuse(request, study, refusals.bad_arrival(error))
        response["Content-Security-Policy"] = content_policy(
            study.platform.frame_ancestors, study.platform.form_actions
        )
        return response

    return wrapper


def earlier_work(study: Published, route: dict[str, str]) -> str:
    with suppress(TurnedAway):
        if "token" in route and not study.platform.pays:
            return last_ended(attempt_named(route["token"]))
    return ""


def last_ended(attempt: Attempt) -> str:
    """Return the address of the last page of this person's latest ended attempt, or ""."""
    theirs = Attempt.objects.filter(participant_id=attempt.participant_id)
    ended = theirs.exclude(ended_at=None).order_by("pk").last()
    return task_url(ended) if ended else ""


def go_to(url: str) -> HttpResponse:
    return HttpResponseRedirect(url, status=303)


@require_GET
@for_participants
def start(request: HttpRequest, study: Published) -> HttpResponse:
    count_arrival(request, study.rules.recruit.arrivals_per_minute)
    if any(len(set(values)) > 1 for _, values in request.GET.lists()):
        raise BadArrival("The link gives one of its parts twice, with different values.")
    arrival = study.platform.arrival({name: str(value) for name, value in request.GET.items()})
    if arrival.is_preview:
        return offer_page(request, study, refusal=why_nobody_can_start(study))
    if is_for_landing(request, study, arrival):
        return landing(request, study, arrival)
    attempt = admit(study, arrival)
    if study.terms.by_invitation and attempt.ended_at:
        return refuse(request, study, refusals.used_invitation(attempt.ended_at), task_url(attempt))
    return go_to(task_url(attempt))


@require_http_methods(["GET", "POST"])
@for_participants
def task(request: HttpRequest, study: Published, token: str) -> HttpResponse:
    attempt = attempt_named(token)
    if request.method == "GET" and study.terms.by_invitation and attempt.awaits_consent:
        # An invitation holds no place until its consent is given.
        if refusal := why_nobody_can_start(study):
            raise TurnedAway(refusal)
    else:
        attempt = attempts.keep_place(study, attempt)
    errors: Errors | None = None
    if request.method == "GET":
        attempt = catch_up(study, attempt)
    elif attempt.ended_at and "feedback" in request.POST:
        errors = save_feedback(attempt, str(request.POST["feedback"])) or None
    else:
        form = dict(request.POST.lists())
        try:
            attempt, errors = save_page(study, attempt, form, partial(ask_for_reply, study))
        except StaleForm as stale:
            is_lost = loses_answers(study, stale.attempt, form)
            return go_to(f"{request.path}?unsaved" if is_lost else request.path)
    # Only now, so that an answer that comes too late is still saved.
    attempt = attempts.end_if_out_of_time(study, attempt)
    if request.method == "POST" and errors is None:
        return go_to(request.path)
    attempt = start_clock(study, attempt)
    response = (last_page if attempt.ended_at else step_page)(request, study, attempt, errors or {})
    if request.method == "POST":
        # Without JavaScript, Back to the reply to a POST is an error page unless it was stored.
        response["Cache-Control"] = "private, no-cache"
    return response


@require_GET
def waiting(request: HttpRequest, token: str) -> HttpResponse:
    """Count the replies that a person awaits. Pages ask each second, so it loads no study."""
    try:
        turns = attempt_named(token).turns.filter(reply=None)
    except TurnedAway as turned:
        return JsonResponse({}, status=turned.refusal.status)
    return JsonResponse({"waiting": sum(turn.is_waiting for turn in turns)})


@require_GET
@for_participants
def link(request: HttpRequest, study: Published, token: str) -> HttpResponse:
    response = go_to(follow_link(study.protocol, attempt_named(token), request.GET.get("to", "")))
    # The task's address holds the token, with which anyone could answer as this person.
    response["Referrer-Policy"] = "no-referrer"
    return response


@require_http_methods(["GET", "POST"])
@for_participants
def stop(request: HttpRequest, study: Published, token: str) -> HttpResponse:
    try:
        attempt = attempt_named(token)
        if request.method == "GET" and not attempt.ended_at:
            return stop_page(request, study, attempt)
        with transaction.atomic():
            attempt = attempts.locked(attempt)
            if attempt.awaits_consent:
                attempts.decline(study, attempt)
                earlier = "" if study.platform.pays else last_ended(attempt)
                return go_to(earlier or reverse("declined"))
            if not attempt.ended_at:
                attempts.stop(study, attempt)
    except TurnedAway as turned:
        # The second half of a double click on declining finds nothing left.
        if turned.refusal == refusals.GONE and request.method == "POST":
            return go_to(reverse("declined"))
        raise
    return go_to(reverse("task", args=[token]))


@require_GET
@for_participants
def declined(request: HttpRequest, study: Published) -> HttpResponse:
    return page(request, study, "declined", back=way_back_after_declining(study.terms, study.offer))


@require_GET
@for_participants
def another(request: HttpRequest, study: Published, token: str) -> HttpResponse:
    count_arrival(request, study.rules.recruit.arrivals_per_minute)
    attempt = attempt_named(token)
    if not study.platform.pays:
        attempt = admit(study, Arrival(attempt.participant.worker), again=True)
    return go_to(task_url(attempt))


@require_GET
@for_participants
def information(request: HttpRequest, study: Published, version: str = "") -> HttpResponse:
    consent = get_object_or_404(Consent, version=version or study.design.consent_id)
    return page(request, study, "information", consent=consent)
