"""An open link with no id in it. Only here is a cookie set, so that a person keeps their id."""

from contextlib import suppress
from urllib.parse import quote, unquote

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from hits import Arrival, BadArrival
from studyapp.design.published import Published
from studyapp.models import Attempt, Participant, new_key
from studyapp.sittings.arrivals import admit, why_nobody_can_start
from studyapp.worker.pages import offer_page
from studyapp.worker.tokens import task_url

REMEMBER_SECONDS = 180 * 86_400


def landing(request: HttpRequest, study: Published) -> HttpResponse:
    """Nothing is leased yet: chat programs and crawlers fetch any link that they see."""
    # Cookies ignore ports, so two studies on one host need different names.
    cookie, error, typed = f"participant-{study.design.key}", "", ""
    try:
        typed = study.platform.arrival({"participant": request.GET.get("typed", "")}).worker
    except BadArrival as fault:
        error = str(fault)
    response: HttpResponse
    if "someone-else" in request.GET:
        worker, response = new_key(), HttpResponseRedirect(reverse("start"), status=303)
    elif known := known_as(typed):
        worker = known.worker
        response = HttpResponseRedirect(task_url(admit(study, Arrival(worker))), status=303)
    else:
        worker = typed or remembered(study, request.COOKIES.get(cookie, "")) or new_key()
        theirs = Attempt.objects.filter(participant__worker=worker)
        response = offer_page(
            request,
            study,
            error=error,
            worker=worker,
            is_typed=bool(typed),
            has_begun=theirs.exclude(consent=None).exists(),
            refusal=None if theirs.exists() else why_nobody_can_start(study),
        )
    response.set_cookie(
        cookie,
        quote(worker),
        max_age=REMEMBER_SECONDS,
        path=reverse("start"),
        secure=settings.BEHIND_TLS,
        httponly=True,
        samesite="Lax",
    )
    return response


def known_as(typed: str) -> Participant | None:
    """A phone's keyboard changes the case of what is typed."""
    if not typed:
        return None
    alike = list(Participant.objects.filter(worker__iexact=typed))
    return alike[0] if len(alike) == 1 else next((p for p in alike if p.worker == typed), None)


def remembered(study: Published, cookie: str) -> str:
    with suppress(BadArrival):
        return study.platform.arrival({"participant": unquote(cookie)}).worker
    return ""
