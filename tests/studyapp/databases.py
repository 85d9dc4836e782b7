"""A fresh, migrated database for each test."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import psycopg
from django.core.management import call_command
from django.db import connections

from studyapp import settings
from studyapp.storage.database import migrate
from tests.studyapp.lab import free_port


def connect(options):
    connections.close_all()
    options = {**options, "CONN_MAX_AGE": None}
    connections.settings["default"] = connections.configure_settings({"default": options})[
        "default"
    ]
    connections["default"] = connections.create_connection("default")


class SQLite:
    def __init__(self, folder):
        self.template = folder / "study.sqlite3"
        self.use(folder, None)
        migrate("default")
        connections.close_all()

    def create(self, folder):
        shutil.copy(self.template, folder)

    def migrate_or_copy(self, command, *, database, **options):
        """Stand in for `migrate`, which would take a second to make the template once more."""
        connection = connections[database]
        if connection.vendor == "sqlite" and not connection.introspection.table_names():
            with closing(sqlite3.connect(self.template)) as template:
                template.backup(connection.connection)
        else:
            call_command(command, database=database, **options)

    def use(self, folder, url):
        options = settings.sqlite(folder / "study.sqlite3")
        # Waiting for the disk guards only against a power cut. A server that a test starts waits.
        options["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
        connect(options)


class PostgreSQL:
    def __init__(self, port):
        self.server, self.numbers = f"postgresql://study@127.0.0.1:{port}", count()
        self.execute("CREATE DATABASE migrated")
        self.use(None, f"{self.server}/migrated")
        migrate("default")
        connections.close_all()

    def execute(self, statement):
        with psycopg.connect(f"{self.server}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    def create(self, folder):
        name = f"study{next(self.numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE migrated")
        return f"{self.server}/{name}"

    def use(self, folder, url):
        connect(settings.postgresql(url))


def find_initdb():
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return shutil.which("initdb") or max(debian, default=None)


@contextmanager
def running_postgresql(initdb, fsync="off"):
    """A server of our own on loopback, from the programs that are installed."""
    programs, port = Path(initdb).resolve().parent, free_port()
    # PostgreSQL will not run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as data:
        if user:
            shutil.chown(data, user)

        def run(program, *arguments):
            command = [programs / program, "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=data, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=study", "--encoding=UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {data} -c fsync={fsync}"
        run("pg_ctl", "start", "-o", options, "-l", f"{data}/log")
        try:
            yield PostgreSQL(port)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
