import os
from contextlib import ExitStack
from itertools import count

import django
import pytest

os.environ["DJANGO_SETTINGS_MODULE"] = "studyapp.settings"
# Playwright leaves an event loop on the thread, though nothing here runs concurrently on it.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
django.setup()

from hits import retry  # noqa: E402
from hits.sandbox import Sandbox  # noqa: E402
from tests.conftest import unavailable  # noqa: E402
from tests.studyapp.databases import SQLite, find_initdb, running_postgresql  # noqa: E402
from tests.studyapp.lab import Lab  # noqa: E402


@pytest.fixture(scope="session")
def sqlite(tmp_path_factory):
    return SQLite(tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="session")
def postgresql():
    with running_postgresql(find_initdb() or unavailable("PostgreSQL is not installed")) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """Asking for this runs a test's labs on each database in turn; otherwise they use SQLite."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def new_lab(request, tmp_path, sqlite, monkeypatch):
    monkeypatch.setattr(retry, "PAUSES", (0, 0, 0))
    monkeypatch.setattr("studyapp.storage.database.call_command", sqlite.migrate_or_copy)
    monkeypatch.setenv("SECONDGUESS_STUDY", str(tmp_path))
    default = request.getfixturevalue("database") if "database" in request.fixturenames else sqlite
    numbers = count()
    with ExitStack() as stack:

        def make(platform="link", *, on=None, **keys):
            sandbox = None if platform == "link" else stack.enter_context(Sandbox())
            lab = Lab(tmp_path / f"study{next(numbers)}", on or default, platform, sandbox, **keys)
            stack.callback(lab.close)
            return lab

        yield make
