"""The few queries that every page makes, with their SQL written once.

Django builds a query's SQL anew each time, which took ten times as long as running it. These give
and take the same model instances, but send no signal. Use the ORM everywhere else.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

M = TypeVar("M", bound=Model)
#: A column's place in a row, what turns its value into Python's, and the column.
Conversion = tuple[int, Callable[..., Any], Any]


def find(
    model: type[M], *, joined: tuple[str, ...] = (), lock: bool = False, **equal: str | int
) -> M | None:
    """Return the one row whose columns have these values, with the `joined` rows that it names.

    `lock` keeps others from changing it until the transaction ends.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    sql, conversions = _select(connection.vendor, model, joined, tuple(equal), lock)
    with connection.cursor() as cursor:
        cursor.execute(sql, list(equal.values()))
        rows = cursor.fetchall()
    if not rows:
        return None
    row = list(rows[0])
    for place, convert, column in conversions:
        row[place] = convert(row[place], column, connection)
    values = iter(row)
    found = _built(model, values)
    for name in joined:
        setattr(found, name, _built(_related(model, name), values))
    return found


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
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]


def _built(model: type[M], values: Iterator[Any]) -> M:
    names = _names(model)
    return model.from_db(DEFAULT_DB_ALIAS, names, [next(values) for _ in names])


def _related(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name).related_model


def _fields(model: type[Model]) -> Sequence[Field[Any, Any]]:
    """List a model's fields, of which the first is its id."""
    return model._meta.concrete_fields


@cache
def _names(model: type[Model]) -> list[str]:
    return [field.attname for field in _fields(model)]


@cache
def _select(
    vendor: str, model: type[Model], joined: tuple[str, ...], equal: tuple[str, ...], lock: bool
) -> tuple[str, list[Conversion]]:
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    others = [_related(model, name) for name in joined]
    columns = [f.get_col(each._meta.db_table) for each in [model, *others] for f in _fields(each)]
    names = ", ".join(f'{column.alias}."{column.target.column}"' for column in columns)
    sql = f"SELECT {names} FROM {table}"
    for name, other in zip(joined, others, strict=True):
        sql += f" JOIN {other._meta.db_table} ON {other._meta.db_table}.id = {table}.{name}_id"
    if equal:
        sql += " WHERE " + " AND ".join(f'{table}."{name}" = %s' for name in equal)
    # On SQLite, a transaction has locked the whole database already.
    if lock and vendor == "postgresql":
        sql += f" FOR NO KEY UPDATE OF {table}"
    return sql, [
        (place, convert, column)
        for place, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]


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
