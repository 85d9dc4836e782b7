"""The researcher's one account, and its lock-out."""

from typing import Any

from axes.utils import reset
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from studyapp.errors import StudyError

USERNAME = "researcher"
SHORTEST_PASSWORD = 12


def set_password(password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise StudyError(f"A password needs at least {SHORTEST_PASSWORD} characters.")
    user, _ = User.objects.get_or_create(username=USERNAME)
    user.set_password(password)
    user.save()
    reset()


def no_address(request: HttpRequest) -> None:
    """Failures count against everyone together, so that no address need be stored."""


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    facts = {"locked_minutes": round(settings.AXES_COOLOFF_TIME * 60)}
    return render(request, "dashboard/login.html", facts, status=429)


login = LoginView.as_view(template_name="dashboard/login.html", extra_context={"name": USERNAME})
