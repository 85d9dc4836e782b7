"""The researcher's one account, and its lock-out."""

from typing import Any

from axes.utils import reset
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from studyapp.errors import StudyError
from studyapp.participant_pages.errors import bad_request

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
    """Give django-axes no address, so that failed logins count together and none is stored."""


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    facts = {"locked_minutes": round(settings.AXES_COOLOFF_TIME * 60)}
    return render(request, "dashboard/login.html", facts, status=429)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answer a failed CSRF check. On the dashboard it means a tab from before the last login."""
    if not request.path.startswith(reverse("dashboard")):
        return bad_request(request, PermissionError(reason))
    facts = {"is_stale": True, "name": USERNAME, "next": request.POST.get("next", "")}
    return render(request, "dashboard/login.html", facts, status=403)


# An older tab has an outdated token. Another site's form cannot log anyone out, because the
# session's cookie is SameSite.
@csrf_exempt
def logout(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("dashboard")
    auth.logout(request)
    return redirect("login")


login = LoginView.as_view(template_name="dashboard/login.html", extra_context={"name": USERNAME})
