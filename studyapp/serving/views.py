"""The health route, for a monitor and for `publish`."""

import shutil

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from hits import PlatformError
from studyapp.design.chat_models import ChatModel
from studyapp.design.platforms import platform_for
from studyapp.folder.participant_settings import Recruit
from studyapp.models import Probe
from studyapp.sittings.chat_calls import model_fault

#: Less than this, and SQLite may be unable to grow its log by the next answers.
LEAST_FREE_BYTES = 5_000_000


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    key = request.GET.get("probe", "")
    try:
        with transaction.atomic():
            Probe.objects.create().delete()
        probe = Probe.objects.filter(key=key if key.isalnum() else "").first()
    except DatabaseError:
        return JsonResponse({"status": "the database cannot be written to"}, status=503)
    if (
        connection.vendor == "sqlite"
        and shutil.disk_usage(settings.STUDY_FOLDER).free < LEAST_FREE_BYTES
    ):
        return JsonResponse({"status": "the disk is full"}, status=503)
    reply: dict[str, object] = {"status": "ok"} | ({"probe": probe is not None} if key else {})
    if probe and probe.recruit:
        try:
            platform_for(Recruit.model_validate(probe.recruit)).check_access()
        except PlatformError as error:
            reply["platform"] = str(error)
    for name, model in probe.chat_models.items() if probe else ():
        if fault := model_fault(ChatModel.model_validate(model)):
            reply["chat"] = f"[models.{name}]: {fault}"
    return JsonResponse(reply)
