"""SQLite whose transactions queue on a lock.

Left to itself a waiting writer polls with growing sleeps, so a burst of posts ends with a few
that wait for seconds.
"""

import threading

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_writer = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    _writing = False

    def _start_transaction_under_autocommit(self) -> None:
        if not _writer.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self._writing = True
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._let_next_write()
            raise

    def _set_autocommit(self, autocommit: bool) -> None:
        # Django comes back here after every commit and rollback, before the on_commit hooks.
        super()._set_autocommit(autocommit)  # type: ignore[misc]
        if autocommit:
            self._let_next_write()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._let_next_write()

    def _let_next_write(self) -> None:
        if self._writing:
            self._writing = False
            _writer.release()
