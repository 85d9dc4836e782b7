"""An open link with no id in it. Only here is a cookie set, so that a person keeps their id."""

import re
from contextlib import suppress
from urllib.parse import quote, unquote

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from hits import Arrival, BadArrival
from studyapp.design.published import Published
from studyapp.models import Attempt, Participant, new_key
from studyapp.participant_pages.pages import offer_page
from studyapp.participant_pages.tokens import task_url
from studyapp.sittings.arrivals import admit, why_nobody_can_start

REMEMBER_SECONDS = 180 * 86_400
#: Between the cookie's ids. `quote` leaves it in none of them.
SEPARATOR = "|"
#: What this page's own forms add to the bare link, and what social sites and mailers add to any.
BARE_LINK_PARAMETER = re.compile(
    r"participant|replaces|typed|someone-else|utm_\w+|fbclid|gclid|igshid|mc_cid|mc_eid"
)


def is_for_landing(request: HttpRequest, study: Published, arrival: Arrival) -> bool:
    """Tell the bare link, and its page's own form, from a link that carries an id."""
    is_open_link = study.rules.recruit.open and not study.platform.pays
    return is_open_link and (not arrival.worker or "replaces" in request.GET)


def may_use_cookie(request: HttpRequest) -> bool:
    """Say whether the link is bare. Any other parameter may be a panel's own id, as in `?pid=7`."""
    return all(map(BARE_LINK_PARAMETER.fullmatch, request.GET))


def landing(request: HttpRequest, study: Published, arrival: Arrival) -> HttpResponse:
    """Offer a person an id, or admit them under the one that they have chosen.

    The bare link leases nothing: chat programs and crawlers fetch any link that they see.
    """
    if request.GET.get("someone-else") == "":
        # The new id is in the address, so that Back and a reload show the same one.
        return HttpResponseRedirect(f"{reverse('start')}?someone-else={new_key()}", status=303)
    error, typed, given = "", "", ""
    try:
        typed, given = (id_in(study, request.GET.get(k, "")) for k in ("typed", "someone-else"))
    except BadArrival as fault:
        error = str(fault)
    uses_cookie = may_use_cookie(request)
    ids = (ids_in_cookie(request, study) if uses_cookie else []) or [new_key()]
    # A newer id comes first, but counts only once someone has consented under it.
    own = next(filter(has_begun, ids), "")
    chosen = arrival.worker or known_as(typed)
    worker = chosen or typed or given or own or ids[0]
    replaces = own if own != worker else ""

    response: HttpResponse
    if chosen and replaces in ("", request.GET.get("replaces")):
        response = HttpResponseRedirect(task_url(admit(study, Arrival(worker))), status=303)
        ids = [worker, replaces] if replaces else [worker]
    else:
        has_an_attempt = Attempt.objects.filter(participant__worker=worker).exists()
        response = offer_page(
            request,
            study,
            error=error,
            worker=worker,
            replaces=replaces,
            is_typed=bool(typed and not chosen),
            has_begun=has_begun(worker),
            without_cookie=not uses_cookie,
            refusal=None if has_an_attempt else why_nobody_can_start(study),
        )
    return remembering(response, study, ids) if uses_cookie else response


def id_in(study: Published, text: str) -> str:
    return study.platform.arrival({"participant": text}).worker


def has_begun(worker: str) -> bool:
    return Attempt.objects.filter(participant__worker=worker).exclude(consent=None).exists()


def known_as(typed: str) -> str:
    """Find the stored id that was meant, or "". A phone's keyboard changes the letters' case."""
    if not typed:
        return ""
    alike = list(Participant.objects.filter(worker__iexact=typed).values_list("worker", flat=True))
    return alike[0] if len(alike) == 1 else next((w for w in alike if w == typed), "")


def cookie_name(study: Published) -> str:
    # Cookies ignore ports, so two studies on one host need different names.
    return f"participant-{study.design.key}"


def ids_in_cookie(request: HttpRequest, study: Published) -> list[str]:
    parts = request.COOKIES.get(cookie_name(study), "").split(SEPARATOR)[:2]
    with suppress(BadArrival):
        return [worker for part in parts if (worker := id_in(study, unquote(part)))]
    return []


def remembering(response: HttpResponse, study: Published, ids: list[str]) -> HttpResponse:
    response.set_cookie(
        cookie_name(study),
        SEPARATOR.join(map(quote, ids)),
        max_age=REMEMBER_SECONDS,
        path=reverse("start"),
        secure=settings.BEHIND_TLS,
        httponly=True,
        samesite="Lax",
    )
    return response
