"""The pages that turn someone away, or say that something went wrong."""

from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from studyapp.design.published import Published, load_published
from studyapp.sittings.refusals import Refusal
from studyapp.storage.database import database_exists


def refuse(
    request: HttpRequest, study: Published | None, refusal: Refusal, last_page: str = ""
) -> HttpResponse:
    """`last_page` leads to the person's earlier work, with its earnings and code."""
    facts = {
        "refusal": refusal,
        "title": (study.rules if study else settings.STUDY_FILE).study.title,
        "platform": study and study.platform,
        "last_page": last_page,
    }
    response = render(request, "worker/refusal.html", facts, status=refusal.status)
    if refusal.status in (429, 503):
        response["Retry-After"] = refusal.reloads_after or 60
    if refusal.reloads_after:
        response["Refresh"] = refusal.reloads_after
    return response


def error_page(request: HttpRequest, heading: str, message: str, status: int) -> HttpResponse:
    study = None
    with suppress(DatabaseError):
        study = load_published() if database_exists() else None
    return refuse(request, study, Refusal(heading, message, status, give_back=False))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "It was too large, or was sent to the wrong address. Nothing was changed."
    return error_page(request, "We could not read that request", message, 400)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, "There is no such page", "Please check the link.", 404)


def server_error(request: HttpRequest) -> HttpResponse:
    message = "What you just sent may not be saved. Please reload this page in a minute."
    return error_page(request, "Something went wrong", message, 500)
