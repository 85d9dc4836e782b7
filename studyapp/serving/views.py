"""The routes that belong to no one: health, and the error pages."""

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from studyapp.models import Probe
from studyapp.worker.refusals import Refusal
from studyapp.worker.views import refuse


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    key = request.GET.get("probe", "")
    try:
        found = Probe.objects.filter(key=key if key.isalnum() else "").exists()
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"} | ({"probe": found} if key else {}))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "It was too large, or was sent to the wrong address. Nothing was changed."
    return refuse(request, Refusal("We could not read that request", message, 400))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, Refusal("There is no such page", "Please check the link.", 404))


def server_error(request: HttpRequest) -> HttpResponse:
    message = "Your earlier answers are saved. Please reload this page in a minute."
    return refuse(request, Refusal("Something went wrong", message, 500))
