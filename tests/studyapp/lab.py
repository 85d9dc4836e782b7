"""One study folder with its database, driven as a researcher would."""

import csv
import json
import os
import signal
import socket
import subprocess
import sys
import zipfile
from datetime import UTC, datetime, timedelta
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pytest
import tomli_w
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connections
from django.db.models import F

from explain import write_records
from hits.sandbox import Worker
from protocols import builtin_text
from studyapp.models import NEVER, Attempt, Sitting
from tests.hits.stage import plain_http
from tests.studyapp import made_up
from tests.studyapp.tab import Tab

MANAGE = Path(__file__).parents[2] / "manage.py"
REACH_FAULT = "studyapp.recruiting.launch.reach_fault"
#: Two texts, two raters, and two items a sitting at $0.30: four sittings, on Prolific at $0.80.
FOUR_SITTINGS = {"raters": 2, "items_per_sitting": 2, "methods": "crossed", "practice": False}


def free_port():
    """Left in TIME_WAIT, so that for a minute only a server that names the port can take it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
    return address[1]


class Lab:
    def __init__(
        self, folder, database, platform, sandbox, *, records=None, texts=2, protocol=None, **tables
    ):
        self.folder, self.database, self.platform, self.sandbox = (
            folder,
            database,
            platform,
            sandbox,
        )
        self.port, self.server = free_port(), None
        # Another host name than the stand-in's, so that a frame of ours is a third party's.
        self.url = f"http://localhost:{self.port}"
        folder.mkdir()
        self.database_url = database.create(folder)
        self.tables = {"design": {"raters": 1}, "recruit": {"platform": platform, "url": self.url}}
        if sandbox:
            endpoint = sandbox.url if platform == "mturk" else sandbox.prolific_url
            self.tables["recruit"]["endpoint_url"] = endpoint
        if protocol:
            self.write_protocol(protocol)
            self.tables["study"] = {"protocol": "protocol.toml"}
        self.edit(**tables)
        write_records(folder / "explanations.jsonl", records or made_up.records(texts))
        (folder / "consent.md").write_text("# Consent\n\nYou may stop at any time.")
        self.use()

    def use(self):
        settings.STUDY_FOLDER = self.folder
        self.database.use(self.folder, self.database_url)

    def edit(self, **tables):
        for name, keys in tables.items():
            merged = self.tables.get(name, {}) | keys
            self.tables[name] = {key: value for key, value in merged.items() if value is not None}
        (self.folder / "study.toml").write_text(tomli_w.dumps(self.tables))

    def write_protocol(self, protocol):
        """A built-in one by name, or a table."""
        text = builtin_text(protocol) if isinstance(protocol, str) else tomli_w.dumps(protocol)
        (self.folder / "protocol.toml").write_text(text, encoding="utf-8")

    def answers(self):
        self.run("export")
        return self.table("answers.csv")

    def run(self, *arguments):
        out = StringIO()
        call_command(*map(str, arguments), stdout=out, stderr=out)
        return out.getvalue()

    def publish(self, *more):
        """With no server running, since most tests call the pages in this process."""
        with patch(REACH_FAULT, return_value=None):
            self.printed = self.run("publish", "--yes", *more)
        return self

    def start(self, *arguments, **options):
        environment = os.environ | (
            {"DATABASE_URL": self.database_url} if self.database_url else {}
        )
        # Only the test process needs this, and `check --deploy` rightly objects to it.
        environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        command = [sys.executable, MANAGE, *map(str, arguments), "--study", self.folder]
        return subprocess.Popen(
            command, env=environment, text=True, start_new_session=True, **options
        )

    def serve(self, *flags):
        self.server = self.start("serve", "--port", self.port, *flags, stdout=subprocess.PIPE)
        assert self.server.stdout.readline().startswith("Serving")
        return self

    def kill(self):
        os.killpg(self.server.pid, signal.SIGKILL)
        self.server.communicate()
        self.server = None

    def close(self):
        if self.server:
            self.kill()
        connections.close_all()

    def worker(self, name):
        id_ = f"A{name.upper()}" if self.platform == "mturk" else name.encode().hex().zfill(24)
        return Worker(self.sandbox.url, self.platform, id_)

    def arrive(self, name, posting=None):
        """Open the study as this person, from the platform's site where there is one."""
        tab = Tab(over_http=self.server is not None)
        if self.sandbox:
            tab.worker = self.worker(name)
            tab.posting = posting or tab.worker.available()[0]
            return tab.open(tab.worker.accept(tab.posting))
        return tab.open(f"{self.url}/start/?participant={name}")

    def complete(self, *names):
        return [self.arrive(name).finish().hand_in() for name in names]

    def let_time_pass(self, **amount):
        ago = timedelta(**amount)
        times = ("started_at", "step_shown_at", "expires_at", "ended_at")
        Attempt.objects.update(**{name: F(name) - ago for name in times})
        Sitting.objects.exclude(held_until=NEVER).update(held_until=F("held_until") - ago)

    def turn_the_clock_back_to(self, backup):
        """Make the stored leases and timers as young as they were when `backup` was made."""
        with zipfile.ZipFile(backup) as zipped:
            made = json.loads(zipped.read("backup.json"))["made"]
        then = datetime.fromisoformat(made.replace(" UTC", "Z"))
        self.let_time_pass(seconds=(then - datetime.now(UTC)).total_seconds())

    def wait(self, **amount):
        """Let time pass here and on the platform."""
        self.let_time_pass(**amount)
        self.sandbox.advance(timedelta(**amount).total_seconds())

    def fails(self, *arguments):
        """The message of a command that must fail."""
        with pytest.raises(CommandError) as raised, patch(REACH_FAULT, return_value=None):
            self.run(*arguments)
        return str(raised.value)

    def says(self, *arguments):
        """All that a command prints, with its error if it fails."""
        out = StringIO()
        try:
            with patch(REACH_FAULT, return_value=None):
                call_command(*map(str, arguments), stdout=out, stderr=out)
        except CommandError as error:
            out.write(str(error))
        return out.getvalue()

    def rename_on_prolifics_site(self, name="Pilot, second try"):
        path = f"studies/{self.prolific_study['id']}/"
        plain_http(self.sandbox, "PATCH", path, {"internal_name": name}).raise_for_status()

    def on_prolifics_site(self, action):
        """Act as the researcher would there, with a transition such as STOP."""
        path = f"studies/{self.prolific_study['id']}/transition/"
        plain_http(self.sandbox, "POST", path, {"action": action}).raise_for_status()

    @property
    def prolific_study(self):
        (study,) = plain_http(self.sandbox, "GET", "studies/").json()["results"]
        return study

    @property
    def charged(self):
        return sum(payment.amount + payment.fee for payment in self.sandbox.payments)

    def table(self, name):
        with (self.folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def exported(self):
        self.run("export")
        return self.table("annotations.csv")

    def payments(self):
        return sorted((p.worker, p.kind, p.amount) for p in self.sandbox.payments)
