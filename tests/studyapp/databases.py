"""A fresh, migrated database for each test."""

import shutil
from itertools import count

import psycopg
from django.db import connections

from studyapp import settings
from studyapp.storage.database import migrate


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

    def use(self, folder, url):
        connect(settings.sqlite(folder / "study.sqlite3"))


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
