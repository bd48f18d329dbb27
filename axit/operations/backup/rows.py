"""Every model's rows as JSON, which either kind of database can take back.

The models are those of the migrations that a database has had, so a backup can be made before an
upgrade and restored after it.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, Field, Model

Migration = tuple[str, str]

PIECE_BYTES = 2**21
ROWS_AT_ONCE = 200


class Table(msgspec.Struct):
    columns: list[str]
    last_id: int | None  # ids name folders, so not even a deleted row's may be given out again


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads see one moment, and no writer waits. (`atomic` would take SQLite's write lock.)"""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")
        else:
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def unknown(migrations: list[Migration]) -> set[Migration]:
    return set(migrations) - set(MigrationLoader(None).graph.nodes)


def migrate_to(migrations: list[Migration]) -> None:
    if migrations != applied_migrations():
        latest = dict.fromkeys(MigrationLoader(None).migrated_apps, "zero") | dict(migrations)
        for app, name in latest.items():
            call_command("migrate", app, name, verbosity=0, skip_checks=True)


def models_after(migrations: list[Migration]) -> dict[str, type[Model]]:
    apps = MigrationLoader(None).project_state(migrations).apps
    return {
        model._meta.label: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


def describe(model: type[Model]) -> Table:
    last_id = None
    if isinstance(model._meta.pk, AutoField):
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                query = "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
                cursor.execute(query, [model._meta.db_table])
            else:
                cursor.execute(f"SELECT pg_sequence_last_value({_sequence(model)})")
            [last_id] = cursor.fetchone()
    return Table(list(_fields(model)), last_id or None)


def pieces(model: type[Model]) -> Iterator[bytes]:
    """One row a line."""
    piece = bytearray()
    rows = model._base_manager.order_by("pk").values_list(*_fields(model))
    for row in rows.iterator(ROWS_AT_ONCE):
        piece += msgspec.json.encode(row) + b"\n"
        if len(piece) >= PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    if piece:
        yield bytes(piece)


def replace(model: type[Model], table: Table, stored: Iterable[bytes]) -> None:
    """In plain SQL, since saving a model would stamp new times on it."""
    fields = [_fields(model)[name] for name in table.columns]
    name = connection.ops.quote_name(model._meta.db_table)
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    insert = f"INSERT INTO {name} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"

    def values(line: bytes) -> list[Any]:
        pairs = zip(fields, msgspec.json.decode(line), strict=True)
        return [each.get_db_prep_save(each.to_python(value), connection) for each, value in pairs]

    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {name}")
        for piece in stored:
            cursor.executemany(insert, [values(line) for line in piece.splitlines()])
        if table.last_id and connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            counter = (model._meta.db_table, table.last_id)
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", counter)
        elif table.last_id:
            cursor.execute(f"SELECT setval({_sequence(model)}, %s)", [table.last_id])


def _fields(model: type[Model]) -> dict[str, Field[Any, Any]]:
    stored = (each for each in model._meta.local_fields if each.column)
    return {each.attname: each for each in stored if not getattr(each, "generated", False)}


def _sequence(model: type[Model]) -> str:
    return f"pg_get_serial_sequence('{model._meta.db_table}', '{model._meta.pk.column}')"
