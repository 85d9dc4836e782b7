from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from studyapp.participant_pages import errors
from studyapp.participant_pages import views as worker
from studyapp.serving import views as serving

pages: list[URLPattern | URLResolver] = [
    path("", RedirectView.as_view(pattern_name="start", query_string=True)),
    path("start/", worker.start, name="start"),
    path("task/<str:token>/", worker.task, name="task"),
    path("task/<str:token>/stop/", worker.stop),
    path("task/<str:token>/link/", worker.link),
    path("task/<str:token>/waiting/", worker.waiting, name="waiting"),
    path("task/<str:token>/another/", worker.another),
    path("declined/", worker.declined, name="declined"),
    path("consent/", worker.information),
    path("consent/<slug:version>/", worker.information),
    path("dashboard/", include("studyapp.dashboard.urls")),
    path("health/", serving.health),
]
urlpatterns = [path(f"{settings.URL_PATH}/".lstrip("/"), include(pages))]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
