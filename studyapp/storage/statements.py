"""The queries that are made most often, or for most rows, with their SQL built only once.

Django builds a query's SQL anew each time, which takes far longer than running it. These give and
take the same model instances, but send no signal. Use the ORM everywhere else.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.expressions import RawSQL

M = TypeVar("M", bound=Model)
Value = str | int | datetime
#: A function that only builds a query. It is called once, with a `Blank` for each argument, so it
#: must not look at them, or read the clock.
Query = Callable[..., QuerySet[Any, Any]]
#: What both databases' drivers take as it is.
PLAIN = {str, int, float, bool, type(None)}


class Blank(Expression):
    """Stands in a query for a value that is given each time it runs."""

    def __init__(self, name: str, field: Field[Any, Any]) -> None:
        super().__init__(field)
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Statement(NamedTuple):
    sql: str
    parameters: Sequence[Any]
    #: The fields and annotations that the first columns hold.
    names: list[str]
    #: For the other columns, each `select_related` field with its model and that model's fields.
    joined: list[tuple[str, type[Model], list[str]]]
    #: A column's place in a row, what turns its value into Python's, and the column.
    conversions: list[tuple[int, Callable[..., Any], Any]]

    def filled(self, values: dict[str, Value], connection: Any) -> list[Any]:
        return [
            each.output_field.get_db_prep_value(values[each.name], connection)
            if isinstance(each, Blank)
            else each
            for each in self.parameters
        ]

    def run(self, values: dict[str, Value], connection: Any) -> list[list[Any]]:
        with connection.cursor() as cursor:
            cursor.execute(self.sql, self.filled(values, connection))
            found = [list(row) for row in cursor.fetchall()]
        for row in found:
            for place, convert, column in self.conversions:
                row[place] = convert(row[place], column, connection)
        return found


def rows(query: Query, **values: Value) -> list[list[Any]]:
    """Run a query that ends in `values_list`."""
    connection = connections[DEFAULT_DB_ALIAS]
    return _statement(connection.vendor, query, _kinds(values)).run(values, connection)


def instances(model: type[M], query: Query, **values: Value) -> list[M]:
    """Run a query for rows of `model`, with any annotations and directly related rows."""
    connection = connections[DEFAULT_DB_ALIAS]
    statement = _statement(connection.vendor, query, _kinds(values))
    found = []
    for row in map(iter, statement.run(values, connection)):
        found.append(own := _built(model, statement.names, row))
        for name, related, names in statement.joined:
            own._state.fields_cache[name] = _built(related, names, row)
    return found


def subquery(query: Query, **values: Value) -> RawSQL:
    """Return a query of one column in the form that another's `__in` takes."""
    connection = connections[DEFAULT_DB_ALIAS]
    statement = _statement(connection.vendor, query, _kinds(values))
    return RawSQL(statement.sql, statement.filled(values, connection))


def find(
    model: type[M], *, joined: tuple[str, ...] = (), lock: bool = False, **equal: Value
) -> M | None:
    """Return the one row whose columns have these values, with the `joined` rows that it names.

    `lock` keeps others from changing it until the transaction ends.
    """
    return next(iter(instances(model, _finder(model, joined, lock), **equal)), None)


def insert(row: Model) -> None:
    """Store a new row, and give it its id."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, values = _insert(type(row)), _values(row, _fields(type(row))[1:], connection)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(sql, values)
            row.pk = cursor.lastrowid
        else:
            cursor.execute(f"{sql} RETURNING id", values)
            row.pk = cursor.fetchone()[0]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: Model, *, besides: tuple[str, ...] = ()) -> None:
    """Store a row that this transaction has read, except for the fields named in `besides`."""
    sql, fields = _update(type(row), besides)
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        cursor.execute(sql, _values(row, fields, connection))


def _values(row: Model, fields: Sequence[Field[Any, Any]], connection: Any) -> list[Any]:
    values = [getattr(row, field.attname) for field in fields]
    return [
        value
        if type(value) in PLAIN and type(field) is not models.JSONField
        else field.get_db_prep_save(value, connection)
        for field, value in zip(fields, values, strict=True)
    ]


def _built(model: type[M], names: list[str], values: Iterable[Any]) -> M:
    """Make a row from the first `values`, as unpickling does: without the slow `__init__`."""
    row = model.__new__(model)
    vars(row).update(zip(names, values, strict=False), _state=ModelState())
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def _fields(model: type[Model]) -> Sequence[Field[Any, Any]]:
    """List a model's fields, of which the first is its id."""
    return model._meta.concrete_fields


@cache
def _insert(model: type[Model]) -> str:
    names = [f'"{field.column}"' for field in _fields(model)[1:]]
    blanks = ", ".join("%s" for _ in names)
    return f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) VALUES ({blanks})"


@cache
def _update(model: type[Model], besides: tuple[str, ...]) -> tuple[str, list[Field[Any, Any]]]:
    id_, *others = _fields(model)
    fields = [field for field in others if field.name not in besides]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", [*fields, id_]


@cache
def _finder(model: type[Model], joined: tuple[str, ...], lock: bool) -> Query:
    table = model._default_manager.all()
    table = table.select_related(*joined) if joined else table
    table = table.select_for_update(of=["self"], no_key=True) if lock else table
    return lambda **equal: table.filter(**equal)


def _kinds(values: dict[str, Value]) -> tuple[tuple[str, type], ...]:
    return tuple((name, type(value)) for name, value in values.items())


@cache
def _statement(vendor: str, query: Query, kinds: tuple[tuple[str, type], ...]) -> Statement:
    fields = {str: models.TextField, int: models.BigIntegerField, datetime: models.DateTimeField}
    blanks = {name: Blank(name, fields[kind]()) for name, kind in kinds}
    compiler: Any = query(**blanks).query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    conversions = [
        (place, convert, column) for place, (each, column) in converters.items() for convert in each
    ]
    names = [alias or column.target.attname for column, _, alias in compiler.select]
    joined = [
        (each["field"].name, each["model"], [names[place] for place in each["select_fields"]])
        for each in (compiler.klass_info or {}).get("related_klass_infos", ())
    ]
    own = len(names) - sum(len(theirs) for *_, theirs in joined)
    return Statement(sql, parameters, names[:own], joined, conversions)
