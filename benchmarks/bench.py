"""What all benchmarks stand on: one durable PostgreSQL, and real servers that use it."""

import json
import os
import resource
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import psutil
import psycopg

from tests.models import roles
from tests.server import ENDED, Person, Server, until
from tests.services import PostgreSQL
from workers.scripted.server import ScriptedModel

T = TypeVar("T")

# A key with `_vs_` in it is a ratio; any other names its unit.
Figures = dict[str, float]

PATIENCE_SECONDS = 300


class DurablePostgreSQL(PostgreSQL):  # type: ignore[misc]
    def command(self) -> list[str]:
        return [*super().command(), "-cfsync=on"]


@dataclass
class Product:
    server: Server
    model: ScriptedModel
    owner: Person

    @property
    def process(self) -> psutil.Process:
        return psutil.Process(self.server.process.pid)

    def script(self, **scripts: Any) -> None:
        self.model.requests.clear()
        self.model.script = roles(**scripts)

    def sql(self, statement: str, *values: Any) -> list[Any]:
        return _execute(self.server.environment["DATABASE_URL"], statement, *values)

    def inside(self, function: str, **arguments: Any) -> Any:
        """Call `module.function` of `benchmarks.inside`, in a process of its own."""
        module, name = function.split(".")
        code = f"import json; from benchmarks.inside.{module} import {name}\n"
        return json.loads(self.server.python(f"{code}print(json.dumps({name}(**{arguments!r})))"))

    def settle(self, expected: str = "done") -> None:
        """Wait for all work to end well. It asks the database, so as not to slow the server."""
        busy = "SELECT id, state, waiting_for FROM tickets_ticket WHERE state <> ALL(%s)"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while left := self.sql(busy, list(ENDED)):
            assert time.monotonic() < deadline, f"These tickets do not end: {left}"
            time.sleep(0.2)
        until(lambda: not self.sql("SELECT 1 FROM tickets_run WHERE closed_at IS NULL"))
        if wrong := self.sql(busy, [expected]):
            raise AssertionError(f"These are not {expected}: {wrong}\n{self.server.output[-3000:]}")


class Bench:
    def __init__(self, quick: bool, stack: ExitStack) -> None:
        self.quick = quick
        self._stack = stack

    def size(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    @contextmanager
    def database(self, options: str = "") -> Iterator[str]:
        name, url = f"bench_{uuid.uuid4().hex}", self._postgresql.url
        _execute(url, f"CREATE DATABASE {name} {options}")
        try:
            yield f"{url.rpartition('/')[0]}/{name}"
        finally:
            _execute(url, f"DROP DATABASE {name} WITH (FORCE)")

    @contextmanager
    def product(self, engine: str = "codex", **environment: Any) -> Iterator[Product]:
        with (
            self.database(f"TEMPLATE {self._migrated}") as url,
            ScriptedModel(roles()) as model,
            _server(DATABASE_URL=url, **environment) as server,
        ):
            yield Product(server, model, server.start().set_up(engine, model.url))

    @cached_property
    def _postgresql(self) -> Any:
        service = self._stack.enter_context(DurablePostgreSQL())
        assert _execute(service.url, "SHOW fsync") == [("on",)]
        return service

    @cached_property
    def _migrated(self) -> str:
        url = self._stack.enter_context(self.database())
        with _server(DATABASE_URL=url) as server:
            server.python("from django.core.management import call_command as c; c('migrate')")
        return url.rpartition("/")[2]


@contextmanager
def open_bench(quick: bool) -> Iterator[Bench]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    os.chdir(Path(__file__).parents[1])
    with ExitStack() as stack:
        yield Bench(quick, stack)


@contextmanager
def _server(**environment: Any) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="axit-bench-") as home:
        server = Server(Path(home), REDIS_URL="", **environment)
        try:
            yield server
        finally:
            with redirect_stdout(None):
                server.__exit__()


def _execute(url: str, statement: str, *values: Any) -> list[Any]:
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []
