import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import django
import pytest

os.environ["DJANGO_SETTINGS_MODULE"] = "studyapp.settings"
# Playwright leaves an event loop on the thread, though nothing here runs concurrently on it.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
django.setup()

from hits import retry  # noqa: E402
from hits.sandbox import Sandbox  # noqa: E402
from tests.conftest import unavailable  # noqa: E402
from tests.studyapp.databases import PostgreSQL, SQLite  # noqa: E402
from tests.studyapp.lab import Lab, free_port  # noqa: E402


@pytest.fixture(scope="session")
def sqlite(tmp_path_factory):
    return SQLite(tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="session")
def postgresql():
    """A server of our own on loopback, from the programs that are installed."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        unavailable("PostgreSQL is not installed")
    programs, port = Path(found).resolve().parent, free_port()
    # PostgreSQL will not run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as data:
        if user:
            shutil.chown(data, user)

        def run(program, *arguments):
            command = [programs / program, "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=data, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=study", "--encoding=UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {data} -c fsync=off"
        run("pg_ctl", "start", "-o", options, "-l", f"{data}/log")
        try:
            yield PostgreSQL(port)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """Asking for this runs a test's labs on each database in turn; otherwise they use SQLite."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def new_lab(request, tmp_path, sqlite, monkeypatch):
    monkeypatch.setattr(retry, "PAUSES", (0, 0, 0))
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
