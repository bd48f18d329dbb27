"""For the few queries that every request or post makes: their SQL is written only once.

Building and compiling a queryset costs several times what running it does. No row is ever kept.

    @Select
    def _replies(newest_first: bool, *, root_id: int) -> QuerySet[Message]: ...

The function is called once for each set of positional arguments, which choose the query's shape.
For its keywords it is given placeholders, so it may only hand those on to the ORM. Their values
are integers or strings. For a plain filter, `where` is shorter.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, Expression, Model, QuerySet
from django.db.models.sql import UpdateQuery

P = ParamSpec("P")
Row = TypeVar("Row")
M = TypeVar("M", bound=Model)

# Django's own is written in Python. Both give UTC, which is the connection's time zone.
_TIME = psycopg.adapters.types["timestamptz"]
_TIME_LOADER: Any = psycopg.adapters.get_loader(_TIME.oid, psycopg.pq.Format.TEXT)


class _Slot(Expression):
    def __init__(self, name: str) -> None:
        super().__init__(BigIntegerField())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


@contextmanager
def _executed(sql: str, parameters: list[Any], values: dict[str, Any]) -> Iterator[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    filled = [values[each.name] if isinstance(each, _Slot) else each for each in parameters]
    with _cursor_of(connection) as cursor:
        cursor.execute(sql, filled)
        yield cursor


def _cursor_of(connection: Any) -> Any:
    if connection.vendor != "postgresql":
        return connection.cursor()
    connection.ensure_connection()
    with connection.wrap_database_errors:
        # Unlike Django's, this kind of cursor lets the server keep its plan as well.
        cursor = psycopg.Cursor(connection.connection)
    cursor.adapters.register_loader(_TIME.oid, _TIME_LOADER)
    return connection._prepare_cursor(cursor)


class Select(Generic[P, Row]):
    def __init__(self, build: Callable[P, QuerySet[Any, Row]]) -> None:
        self._build: Callable[..., Any] = build
        self._compiled = cache(self._compile)

    def __call__(self, *shape: P.args, **values: P.kwargs) -> list[Row]:
        if any(isinstance(each, int) and each.bit_length() > 63 for each in values.values()):
            return []  # no row has such an id, and SQLite would refuse to look
        rows, compiler, sql, parameters = self._compiled(shape, tuple(values))
        with _executed(sql, parameters, values) as cursor:
            found = cursor.fetchall()
        if not found:
            return []
        # Copies, because threads share the originals. The ORM still makes the objects.
        compiler, query = copy(compiler), copy(rows.query)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.execute_sql = lambda *_, **__: [found]
        query.get_compiler = lambda *_, **__: compiler
        fresh: Any = QuerySet(rows.model, query)
        return list(rows._iterable_class(fresh))

    def first(self, *shape: P.args, **values: P.kwargs) -> Row | None:
        return next(iter(self(*shape, **values)), None)

    def one(self, *shape: P.args, **values: P.kwargs) -> Row:
        for row in self(*shape, **values):
            return row
        rows, *_ = self._compiled(shape, tuple(values))
        raise rows.model.DoesNotExist

    def _compile(self, shape: tuple[Any, ...], names: tuple[str, ...]) -> tuple[Any, ...]:
        rows = self._build(*shape, **{name: _Slot(name) for name in names})
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([each[0] for each in compiler.select])
        compiler.get_converters = lambda _: converters
        return rows, compiler, sql, parameters


def where(model: type[M], **values: int | str) -> list[M]:
    """`model.objects.filter(**values)`, in the model's own order or else by primary key."""
    return _where(model, **values)


@Select
def _where(model: type[Model], **values: int | str) -> QuerySet[Any]:
    return model._default_manager.filter(**values).order_by(*model._meta.ordering or ["pk"])


class Update(Generic[P]):
    """The function returns rows of one table and their new values. A call says how many changed."""

    def __init__(self, build: Callable[P, tuple[QuerySet[Any], dict[str, Any]]]) -> None:
        self._build: Callable[..., Any] = build
        self._compiled = cache(self._compile)

    def __call__(self, *shape: P.args, **values: P.kwargs) -> int:
        sql, parameters = self._compiled(shape, tuple(values))
        with _executed(sql, parameters, values) as cursor:
            return int(cursor.rowcount)

    def _compile(self, shape: tuple[Any, ...], names: tuple[str, ...]) -> Any:
        rows, changes = self._build(*shape, **{name: _Slot(name) for name in names})
        query = rows.query.chain(UpdateQuery)
        query.add_update_values(changes)
        return query.get_compiler(DEFAULT_DB_ALIAS).as_sql()


def insert(row: M) -> M:
    """`row.save(force_insert=True)`, for plain values and with no signals."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insertion(type(row))
    values = [each.get_db_prep_save(each.pre_save(row, True), connection) for each in fields]
    with _executed(sql, values, {}) as cursor:
        [(row.pk,)] = cursor.fetchall()
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


@cache
def _insertion(model: Any) -> tuple[str, list[Any]]:
    meta, quote = model._meta, connections[DEFAULT_DB_ALIAS].ops.quote_name
    fields = [each for each in meta.concrete_fields if each is not meta.auto_field]
    columns, slots = ", ".join(quote(each.column) for each in fields), ", %s" * len(fields)
    into = f"INSERT INTO {quote(meta.db_table)} ({columns})"
    return f"{into} VALUES ({slots[2:]}) RETURNING {quote(meta.pk.column)}", fields
