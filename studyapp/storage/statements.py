"""The queries that every page or arrival makes, with their SQL built only once.

Django builds a query's SQL anew each time, which takes far longer than running it. These give and
take the same model instances, but send no signal. Use the ORM everywhere else.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Expression, Field, Model, QuerySet

M = TypeVar("M", bound=Model)
Value = str | int | datetime
#: A function that only builds a query. It is called once, with a `Blank` for each argument, so it
#: must not look at them, or read the clock.
Query = Callable[..., QuerySet[Any, Any]]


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
    #: A column's place in a row, what turns its value into Python's, and the column.
    conversions: list[tuple[int, Callable[..., Any], Any]]

    def filled(self, values: dict[str, Value], connection: Any) -> list[Any]:
        return [
            each.output_field.get_db_prep_value(values[each.name], connection)
            if isinstance(each, Blank)
            else each
            for each in self.parameters
        ]


def rows(query: Query, **values: Value) -> list[list[Any]]:
    """Run a query that ends in `values_list`."""
    connection = connections[DEFAULT_DB_ALIAS]
    statement = _statement(connection.vendor, query, _kinds(values))
    with connection.cursor() as cursor:
        cursor.execute(statement.sql, statement.filled(values, connection))
        found = [list(row) for row in cursor.fetchall()]
    for row in found:
        for place, convert, column in statement.conversions:
            row[place] = convert(row[place], column, connection)
    return found


def instances(model: type[M], query: Query, **values: Value) -> list[M]:
    """Run a query for rows of `model`, with any annotations but no `select_related`."""
    connection = connections[DEFAULT_DB_ALIAS]
    statement = _statement(connection.vendor, query, _kinds(values))
    return list(model._default_manager.raw(statement.sql, statement.filled(values, connection)))


def find(
    model: type[M], *, joined: tuple[str, ...] = (), lock: bool = False, **equal: Value
) -> M | None:
    """Return the one row whose columns have these values, with the `joined` rows that it names.

    `lock` keeps others from changing it until the transaction ends.
    """
    if not (matches := rows(_finder(model, joined, lock), **equal)):
        return None
    values = iter(matches[0])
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
    theirs = [f"{name}__{each}" for name in joined for each in _names(_related(model, name))]
    table = model._default_manager.all()
    table = table.select_for_update(of=["self"], no_key=True) if lock else table
    return lambda **equal: table.filter(**equal).values_list(*_names(model), *theirs)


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
    return Statement(sql, parameters, conversions)
