from django.urls import path

from studyapp.dashboard import login, views

urlpatterns = [
    path("", views.overview, name="dashboard"),
    path("participants/", views.participants, name="participants"),
    path("participants/<slug:pseudonym>/", views.person, name="person"),
    path("items/", views.items, name="items"),
    path("annotations.csv", views.download, {"name": "annotations"}, name="annotations"),
    path("answers.csv", views.download, {"name": "answers"}, name="answers"),
    path("login/", login.login, name="login"),
    path("logout/", login.logout, name="logout"),
]
