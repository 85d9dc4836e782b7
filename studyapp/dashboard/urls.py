from django.contrib.auth.views import LogoutView
from django.urls import path

from studyapp.dashboard import login, views

urlpatterns = [
    path("", views.overview, name="dashboard"),
    path("participants/", views.participants, name="participants"),
    path("items/", views.items, name="items"),
    path("annotations.csv", views.download, {"name": "annotations"}, name="annotations"),
    path("answers.csv", views.download, {"name": "answers"}, name="answers"),
    path("login/", login.login, name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
]
