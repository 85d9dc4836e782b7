"""The pages that the researcher sees. None of them changes the study."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q, Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET

from studyapp.dashboard.outcomes import accuracy_by_condition
from studyapp.dashboard.people import account, named, partly_named
from studyapp.design.freeze import trials_in
from studyapp.design.published import Published, load_published
from studyapp.languages import ENGLISH, speaking
from studyapp.models import Attempt, Item, Participant, Payment, Sitting
from studyapp.money.owed import earned
from studyapp.participant_pages.trial_previews import distinct_trials, previews
from studyapp.results.blinding import blinded
from studyapp.results.export import csv_pieces
from studyapp.results.flags import Flag, flags, state
from studyapp.results.progress import is_over, progress
from studyapp.results.rows import tables_for
from studyapp.words import duration

View = Callable[..., HttpResponseBase]


def for_the_researcher(view: View) -> View:
    @require_GET
    @login_required
    @wraps(view)
    def wrapper(request: HttpRequest, **route: str) -> HttpResponseBase:
        study = load_published()
        return (
            view(request, study, **route)
            if study
            else render(request, "dashboard/unpublished.html")
        )

    return wrapper


def page(request: HttpRequest, study: Published, name: str, **facts: Any) -> HttpResponse:
    facts |= {"title": study.rules.study.title, "over": is_over(study), "money": study.money}
    return render(request, f"dashboard/{name}.html", facts)


@for_the_researcher
def overview(request: HttpRequest, study: Published) -> HttpResponse:
    outcomes = accuracy_by_condition(study) if is_over(study) else None
    files = [table.name for table in tables_for(study.terms)]
    facts: dict[str, Any] = {"progress": progress(study), "outcomes": outcomes, "files": files}
    facts["replaces"] = study.rules.exclusions.replace
    return page(request, study, "overview", now=timezone.now(), **facts)


def attempt_rows(
    study: Published, attempts: Iterable[Attempt]
) -> list[tuple[Attempt, str, list[Flag], int]]:
    return [(a, state(a), flags(a, study.rules), earned(a, study.terms)) for a in attempts]


@for_the_researcher
def participants(request: HttpRequest, study: Published) -> HttpResponse:
    attempts = Attempt.objects.select_related("participant").order_by("-pk")
    # PostgreSQL refuses a NUL even in a query.
    if typed := request.GET.get("q", "").replace("\0", "").strip():
        if len(people := named(typed)) == 1:
            return redirect("person", people[0].pseudonym)
        attempts = attempts.filter(participant__in=partly_named(typed))
    if "comments" in request.GET:
        attempts = attempts.filter(feedback__gt="")
    paid = Sum("payments__amount", filter=Q(payments__state=Payment.State.PAID), default=0)
    shown = Paginator(attempts.annotate(paid=paid), 100).get_page(request.GET.get("page"))
    # Conditions are dealt in turn, so every nth row's bonus would give one condition's accuracy.
    shows_amounts = is_over(study) or not study.protocol.largest_bonus
    facts = {"rows": attempt_rows(study, shown), "shows_amounts": shows_amounts}
    # So would its time, where time is what a declared comparison measures.
    facts["shows_times"] = is_over(study) or "seconds" not in study.protocol.analysis.names
    return page(request, study, "participants", pages=shown, typed=typed, **facts)


@for_the_researcher
def person(request: HttpRequest, study: Published, pseudonym: str) -> HttpResponse:
    """Show one person's attempts and pay, but no answer or item, which would reveal outcomes."""
    found = Participant.objects.filter(pseudonym=pseudonym).first()
    if found is None:
        response = page(request, study, "participants", rows=[], typed=pseudonym)
        response.status_code = 404
        return response
    rows = attempt_rows(study, found.attempts.select_related("sitting").order_by("pk"))
    facts = {"person": found, "account": account(study, found), "platform": study.platform}
    return page(request, study, "person", rows=rows, duration=duration, **facts)


@for_the_researcher
def items(request: HttpRequest, study: Published) -> HttpResponse:
    names = Item.objects.values("pk", "dataset", "text_id", "model", "method")
    orders = Sitting.objects.values_list("order", flat=True).iterator()
    trials = (trial for order in orders for trial in trials_in(order))
    listed = distinct_trials(study.protocol, trials, {item["pk"]: item for item in names})
    shown = Paginator(listed, 10).get_page(request.GET.get("page"))
    own = Item.objects.filter(pk__in=[pk for trial in shown for pk in trial.records])
    records = dict(own.values_list("pk", "record"))
    with speaking(study.rules.language):
        trials_shown = previews(study.protocol, list(shown), records)
        return page(
            request, study, "items", pages=shown, trials=trials_shown, page_language=ENGLISH
        )


@for_the_researcher
def download(request: HttpRequest, study: Published, name: str) -> HttpResponseBase:
    table = next((table for table in tables_for(study.terms) if table.name == name), None)
    if table is None:
        raise Http404
    rows, columns = table.rows(study), table.columns
    if not is_over(study):
        rows, columns, name = blinded(study, table), table.blind_columns, f"{name}-without-methods"
    return StreamingHttpResponse(
        csv_pieces(rows, columns),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
    )
