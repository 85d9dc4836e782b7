from django.urls import include, path
from django.views.generic import RedirectView

from studyapp.serving import views as serving
from studyapp.worker import views as worker

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="start", query_string=True)),
    path("start/", worker.start, name="start"),
    path("task/<str:token>/", worker.task, name="task"),
    path("task/<str:token>/stop/", worker.stop),
    path("task/<str:token>/another/", worker.another),
    path("dashboard/", include("studyapp.dashboard.urls")),
    path("health/", serving.health),
]

handler400 = serving.bad_request
handler404 = serving.not_found
handler500 = serving.server_error
