"""Django's own SQLite backend, with quicker ways to prepare a query and to read a time."""

from datetime import UTC, datetime
from typing import Any

from django.db.backends.sqlite3 import base, operations


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        # Django's regular expression takes longer over a page's query than SQLite takes to run it.
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)


class Operations(operations.DatabaseOperations):
    def convert_datetimefield_value(self, value: Any, expression: Any, connection: Any) -> Any:
        # Times are stored in UTC. Django asks the settings about that for each one.
        if type(value) is datetime and not value.tzinfo:
            return datetime.combine(value, value.time(), UTC)
        return super().convert_datetimefield_value(value, expression, connection)


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = Operations

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=Cursor)
