"""PostgreSQL whose pool is whole again right after the database has restarted.

The pool's own check meets its dead connections one by one, and waits twice as long after each.
"""

import select
import time
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django.db.backends.postgresql import base
from django.db.utils import DatabaseErrorWrapper
from django.utils.functional import cached_property

TRUSTED_SECONDS = 1

_checked_at: WeakKeyDictionary[Any, float] = WeakKeyDictionary()


class Errors(DatabaseErrorWrapper):
    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        # What a frozen process meets as it thaws is a lost connection, not a fault of its own.
        if isinstance(error, psycopg.errors.IdleInTransactionSessionTimeout):
            kind = psycopg.OperationalError
        super().__exit__(kind, error, traceback)


class DatabaseWrapper(base.DatabaseWrapper):
    pool: Any

    @cached_property
    def wrap_database_errors(self) -> Errors:
        return Errors(self)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if not self.pool or _seems_alive(connection):
            return connection
        try:
            self.pool.check_connection(connection)
        except psycopg.OperationalError:
            self.pool.putconn(connection)
            self.pool.check()
            return super().get_new_connection(conn_params)
        _checked_at[connection] = time.monotonic()
        return connection


def _seems_alive(connection: Any) -> bool:
    """It answered a moment ago, and the server has not hung up since. That spares a round trip."""
    if time.monotonic() - _checked_at.get(connection, 0) > TRUSTED_SECONDS:
        return False
    line = select.poll()
    line.register(connection, select.POLLIN)
    return not line.poll(0)
