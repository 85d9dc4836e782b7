"""The pages that turn someone away, or say that something went wrong."""

from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from studyapp.design.published import Published, load_published
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.languages import ENGLISH, Language, language_of, say, speaking
from studyapp.sittings import refusals
from studyapp.sittings.refusals import Refusal
from studyapp.storage.database import database_exists


def refuse(
    request: HttpRequest, study: Published | None, refusal: Refusal, last_page: str = ""
) -> HttpResponse:
    """Draw a refusal. `last_page` leads to the person's earlier work, its earnings and code."""
    facts = {
        "refusal": refusal,
        "platform": study and study.platform,
        "last_page": last_page,
    }
    with speaking(language_for(request, study)):
        facts["title"] = say((study.rules if study else settings.STUDY_FILE).study.title)
        response = render(request, "participant_pages/refusal.html", facts, status=refusal.status)
    if refusal.status in (429, 503):
        response["Retry-After"] = refusal.reloads_after or 60
    if refusal.reloads_after:
        response["Refresh"] = refusal.reloads_after
    return response


def language_for(request: HttpRequest, study: Published | None) -> Language:
    if request.path.startswith(f"{settings.URL_PATH}/dashboard/"):
        return ENGLISH
    if study:
        return study.rules.language
    with suppress(StudyError, OSError):
        return language_of(Study(settings.STUDY_FOLDER, settings.STUDY_FILE))
    return ENGLISH


def refuse_anywhere(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    """Outside any view, where even the database may be gone."""
    study = None
    with suppress(DatabaseError):
        study = load_published() if database_exists() else None
    return refuse(request, study, refusal)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse_anywhere(request, refusals.UNREADABLE)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse_anywhere(request, refusals.NO_SUCH_PAGE)


def server_error(request: HttpRequest) -> HttpResponse:
    return refuse_anywhere(request, refusals.BROKEN)
