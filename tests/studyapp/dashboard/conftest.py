import csv
from io import StringIO

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.test import Client


class Dashboard:
    """The present lab's dashboard, logged in."""

    def __init__(self):
        self.client = Client(HTTP_HOST="localhost")
        user = User.objects.get_or_create(username="researcher")[0]
        self.client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    def open(self, path="", **query):
        self.reply = self.client.get(f"/dashboard/{path}", query, follow=True)
        self.page = BeautifulSoup(self.reply.content, "html.parser")
        return self

    def words(self, selector):
        return [" ".join(part.get_text(" ").split()) for part in self.page.select(selector)]

    @property
    def facts(self):
        return dict(zip(self.words("dt"), self.words("dd"), strict=True))

    def download(self, name):
        reply = self.client.get(f"/dashboard/{name}.csv")
        return list(csv.DictReader(StringIO(b"".join(reply.streaming_content).decode())))


@pytest.fixture
def dashboard():
    return Dashboard
