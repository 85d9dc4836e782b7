"""The pages that the researcher sees. None of them changes the study."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_GET

from studyapp.dashboard.outcomes import accuracy_by_method
from studyapp.design.published import Published, load_published
from studyapp.models import Attempt, Item
from studyapp.money.owed import earned
from studyapp.results import export
from studyapp.results.exclusions import reasons
from studyapp.results.progress import cells, is_over, progress
from studyapp.worker.preview import screens

View = Callable[..., HttpResponseBase]


def for_the_researcher(view: View) -> View:
    @require_GET
    @login_required
    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponseBase:
        study = load_published()
        return view(request, study) if study else render(request, "dashboard/unpublished.html")

    return wrapper


def page(request: HttpRequest, study: Published, name: str, **facts: Any) -> HttpResponse:
    facts |= {"title": study.rules.study.title, "over": is_over(study), "money": study.money}
    return render(request, f"dashboard/{name}.html", facts)


@for_the_researcher
def overview(request: HttpRequest, study: Published) -> HttpResponse:
    outcomes = accuracy_by_method(study) if is_over(study) else None
    facts = {"progress": progress(study), "cells": cells(study), "outcomes": outcomes}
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
    listed = Item.objects.order_by("dataset", "text_id", "model", "method")
    shown = Paginator(listed, 10).get_page(request.GET.get("page"))
    previews = [screens(item.record, study.terms) for item in shown]
    return page(request, study, "items", pages=shown, items=previews)


@for_the_researcher
def download(request: HttpRequest, study: Published) -> HttpResponseBase:
    over = is_over(study)
    columns = export.COLUMNS if over else export.BLIND_COLUMNS
    name = "annotations.csv" if over else "annotations-without-methods.csv"
    return StreamingHttpResponse(
        export.csv_pieces(export.annotation_rows(study), columns),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )
