"""The pages that the researcher sees. None of them changes the study."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_GET

from studyapp.dashboard.outcomes import accuracy_by_condition
from studyapp.design.freeze import trials_in
from studyapp.design.published import Published, load_published
from studyapp.models import Attempt, Item, Sitting
from studyapp.money.owed import earned
from studyapp.results.exclusions import reasons
from studyapp.results.export import csv_pieces
from studyapp.results.progress import cells, is_over, progress
from studyapp.results.rows import blinded, tables_for
from studyapp.worker.preview import distinct_trials, previews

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
    facts: dict[str, Any] = {
        "progress": progress(study),
        "cells": cells(study),
        "outcomes": outcomes,
    }
    facts["files"] = [table.name for table in tables_for(study.terms)]
    return page(request, study, "overview", now=timezone.now(), **facts)


@for_the_researcher
def participants(request: HttpRequest, study: Published) -> HttpResponse:
    attempts = Attempt.objects.select_related("participant").order_by("-pk")
    if "comments" in request.GET:
        attempts = attempts.filter(feedback__gt="")
    attempts = attempts.annotate(paid=Sum("payments__amount", default=0))
    shown = Paginator(attempts, 100).get_page(request.GET.get("page"))
    rows = [(a, earned(a, study.terms), reasons(a, study.rules)) for a in shown]
    return page(request, study, "participants", pages=shown, rows=rows, now=timezone.now())


@for_the_researcher
def items(request: HttpRequest, study: Published) -> HttpResponse:
    names = Item.objects.values("pk", "dataset", "text_id", "model", "method")
    orders = Sitting.objects.values_list("order", flat=True).iterator()
    trials = (trial for order in orders for trial in trials_in(order))
    listed = distinct_trials(study.protocol, trials, {item["pk"]: item for item in names})
    shown = Paginator(listed, 10).get_page(request.GET.get("page"))
    own = Item.objects.filter(pk__in=[pk for trial in shown for pk in trial.records])
    records = dict(own.values_list("pk", "record"))
    return page(
        request, study, "items", pages=shown, trials=previews(study.protocol, list(shown), records)
    )


@for_the_researcher
def download(request: HttpRequest, study: Published, name: str) -> HttpResponseBase:
    table = next((table for table in tables_for(study.terms) if table.name == name), None)
    if table is None:
        raise Http404
    rows, columns = table.rows(study), table.columns
    if not is_over(study):
        rows, columns, name = blinded(study, rows), table.blind_columns, f"{name}-without-methods"
    return StreamingHttpResponse(
        csv_pieces(rows, columns),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
    )
